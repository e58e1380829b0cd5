import { choose } from "../../common/choose.js";
import { InputError } from "../../common/input-error.js";
import { listed } from "../../common/words.js";
import { WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import { loadNetwork } from "../../measures/lob-id/network/network-file.js";
import { requireDepth } from "../../studies/days.js";
import { DISTORTIONS, type Distortion } from "../../studies/distortions.js";
import { untrainedNetwork } from "../../studies/embed.js";
import { type PowerGrid, power } from "../../studies/power.js";
import { POWER_MEASURES, STUDY_DEFAULTS, type StudyOptions } from "../study.js";
import type { Prepared } from "./run.js";

async function measuresOf({ measures, quick, embedding = [], seed = 0 }: StudyOptions): Promise<PowerGrid["measures"]> {
  const asked = measures?.map((name) => choose("measure", name, POWER_MEASURES));
  const chosen: PowerGrid["measures"] = [];
  for (const name of POWER_MEASURES) {
    if (!(asked?.includes(name) ?? !(quick && name === "discriminator"))) continue;
    if (name === "published" || name === "robust")
      chosen.push({ name, network: await loadNetwork({ protocol: name }) });
    else chosen.push({ name, network: name === "untrained" ? untrainedNetwork(seed) : undefined });
  }
  for (const file of [embedding].flat()) {
    const network = await loadNetwork({ file });
    const taken = [...POWER_MEASURES, ...chosen.map(({ name }) => name)].includes(network.name);
    chosen.push({ name: taken ? `${network.name} (${chosen.length + 1})` : network.name, network });
  }
  if (chosen.length === 0) throw new InputError("Expected one measure or more.");
  return chosen;
}

/** The quick grid takes the second and the last strength. */
function distortionsOf({ distortions, quick }: StudyOptions): Distortion[] {
  const names = DISTORTIONS.map(({ name }) => name);
  const asked = distortions?.map((name) => choose("distortion", name, names)) ?? names;
  if (asked.length === 0) throw new InputError("Expected one distortion or more.");
  return DISTORTIONS.filter(({ name }) => asked.includes(name)).map((distortion) => ({
    ...distortion,
    strengths: distortion.strengths.filter((_, i) => !quick || i % 2 === 1),
  }));
}

export async function preparePower(options: StudyOptions): Promise<Prepared> {
  const defaults = STUDY_DEFAULTS[options.quick ? "quick" : "full"];
  const { blocks = defaults.blocks, trials = defaults.trials, blockRows = STUDY_DEFAULTS.blockRows } = options;
  if (blockRows % WINDOW_ROWS !== 0) {
    throw new InputError(`--block-rows is ${blockRows}; expected a multiple of ${WINDOW_ROWS}.`);
  }
  const wanted = distortionsOf(options);
  const measures = await measuresOf(options);
  return {
    networks: measures.flatMap(({ network }) => network ?? []),
    run(days, setting) {
      const distortions = wanted.filter(({ deep }) => !deep || days[0].levels > 1);
      const left = wanted.filter((distortion) => !distortions.includes(distortion)).map(({ name }) => name);
      if (distortions.length === 0) requireDepth(days, `The distortion ${left[0]}`);
      if (left.length > 0) setting.notes.push(`Left out, since the books have one level: ${listed(left)}.`);
      return power(days, { ...defaults, blocks, trials, blockRows, measures, distortions }, setting);
    },
  };
}
