import { availableParallelism } from "node:os";
import { checkOptions, POSITIVE, WHOLE, wholeBetween } from "../../common/check-options.js";
import { choose } from "../../common/choose.js";
import { InputError } from "../../common/input-error.js";
import { VERSION } from "../../common/version.js";
import { PROTOCOLS } from "../../evaluate/options.js";
import type { DataInput } from "../../formats/dataset.js";
import { loadNetwork, type Network } from "../../measures/lob-id/network/network-file.js";
import { currentDevice } from "../../nn/device.js";
import { runtimeName } from "../../nn/runtime.js";
import type { Findings, Study, StudyName } from "../../result/study.js";
import { type Day, type Need, type Setting, usableDays } from "../../studies/days.js";
import { DEEP_BOOK_NEEDS, deepBookAttack } from "../../studies/deep-book-attack.js";
import { momentAttack } from "../../studies/moment-attack.js";
import { SENSITIVITY_NEEDS, sensitivity } from "../../studies/sensitivity.js";
import { STABILITY_NEEDS, stability } from "../../studies/stability.js";
import { STUDY_DEFAULTS, type StudyOptions } from "../study.js";
import { prepareCheckpoints } from "./checkpoints.js";
import { preparePower } from "./power.js";
import { readDays } from "./read-days.js";

/** A study whose options are checked and whose networks are loaded, so that it fails before any data is read. */
export interface Prepared {
  networks: Network[];
  need?: Need;
  run(days: Day[], setting: Setting): Promise<Findings>;
}

type Prepare = (options: StudyOptions, inputs: readonly DataInput[]) => Promise<Prepared>;

function withOneNetwork(
  run: (days: Day[], network: Network, setting: Setting, options: StudyOptions) => Promise<Findings>,
  need?: Need,
): Prepare {
  return async (options) => {
    const files = [options.embedding ?? []].flat();
    if (files.length > 1) throw new InputError(`This study takes one network, not ${files.length}.`);
    const protocol = choose("protocol", options.protocol ?? "robust", PROTOCOLS);
    const network = await loadNetwork(files.length > 0 ? { file: files[0] } : { protocol });
    if (options.protocol && network.protocol !== protocol) {
      throw new InputError(`${files[0]} is a network for the ${network.protocol} protocol, not for ${protocol}.`);
    }
    return { networks: [network], need, run: (days, setting) => run(days, network, setting, options) };
  };
}

const STUDIES: Record<StudyName, Prepare> = {
  stability: withOneNetwork(
    (days, network, setting, { parts }) => stability(days, network, parts, setting),
    STABILITY_NEEDS,
  ),
  sensitivity: withOneNetwork(sensitivity, SENSITIVITY_NEEDS),
  "moment-attack": withOneNetwork((days, network, setting, options) => {
    const { windows = STUDY_DEFAULTS.windows, cycles = STUDY_DEFAULTS.cycles } = options;
    return momentAttack(days, network, { windows, cycles }, setting);
  }),
  "deep-book-attack": withOneNetwork(deepBookAttack, DEEP_BOOK_NEEDS),
  checkpoints: prepareCheckpoints,
  power: preparePower,
};

/** The least and the greatest value of each whole number. */
const NUMBERS = {
  tick: POSITIVE,
  seed: WHOLE,
  threads: wholeBetween(1, 1024),
  parts: wholeBetween(1, 60),
  windows: wholeBetween(128, 8192),
  cycles: wholeBetween(1, 100),
  blocks: wholeBetween(32, 4096),
  blockRows: wholeBetween(100, 10_000),
  trials: wholeBetween(10, 10_000),
};

export async function runStudy(name: string, inputs: readonly DataInput[], options: StudyOptions): Promise<Study> {
  const prepare = STUDIES[choose("study", name, Object.keys(STUDIES) as StudyName[])];
  if (inputs.length === 0) throw new InputError("There is no real data to study.");
  checkOptions(options, NUMBERS);
  const { networks, need, run } = await prepare(options, inputs);
  const { seed = 0, threads = availableParallelism(), onProgress = () => {} } = options;
  const setting: Setting = { seed, threads, onProgress, notes: [] };
  const read = await readDays(inputs, options, setting);
  const days = need ? usableDays(read, need, setting.notes) : read;
  const findings = await run(days, setting);
  return {
    schema: 1,
    settings: {
      version: VERSION,
      seed,
      runtime: networks.length > 0 ? runtimeName() : null,
      device: currentDevice(),
      networks: networks.map(({ name, hash, protocol }) => ({ name, hash: hash || null, protocol })),
    },
    data: days.map(({ sequences: _, ...day }) => day),
    notes: [...new Set(setting.notes)],
    ...findings,
  };
}
