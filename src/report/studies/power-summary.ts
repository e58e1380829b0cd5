import { counted, figure, listed, percent, UNKNOWN, whole } from "../../common/words.js";
import type { DistortionPower, Needed, Study } from "../../result/study.js";
import type { Summary } from "./summary.js";

const BOUNDS = { "at most": "≤", "more than": ">" };

function ratio(value: number | null): string {
  return value === null ? UNKNOWN : value.toFixed(2);
}

function bounded(needed: Needed | null, write: (value: number) => string): string {
  return needed ? `${needed.bound ? BOUNDS[needed.bound] : ""}${write(needed.value)}` : UNKNOWN;
}

export function marked({ name, heldOut }: DistortionPower): string {
  return heldOut ? `${name}*` : name;
}

function headline({ measures, distortions, target }: Study<"power">): string {
  const networks = measures.filter(
    ({ name }) => !["statistics", "discriminator", "published", "untrained"].includes(name),
  );
  const told = networks.flatMap(({ name, relativeData: { all, heldOut } }) =>
    all === null
      ? []
      : `${name} needs ${ratio(all)}${heldOut === null ? "" : ` (${ratio(heldOut)} on those held out)`}`,
  );
  const over = counted(distortions.length, "distortion");
  return told.length > 0
    ? `For ${percent(target)} power, as a median over ${over}, ${listed(told)} of the published network's data.`
    : `The data that each measure needs for ${percent(target)} power, over ${over}.`;
}

/** By measure, the strengths of all distortions at which some size reached the target. */
function reached({ measures, distortions }: Study<"power">): number[] {
  return measures.map(
    (_, measure) =>
      distortions
        .flatMap(({ curves }) => curves[measure])
        .filter(({ needed }) => needed && needed.bound !== "more than").length,
  );
}

export function powerSummary(study: Study<"power">): Summary {
  const { measures, distortions, level, target, sizes, scores } = study;
  const names = measures.map(({ name }) => name);
  const base = names.indexOf("published");
  const counts = reached(study);
  const cases = distortions.flatMap(({ strengths }) => strengths).length;
  const understated =
    `With the data at hand, the published network reaches ${percent(target)} in ${counts[base]} of ${cases} cases. ` +
    "In the others it counts as needing the largest size, which understates what other measures gain.";
  const ofMedians = (label: string, which: "all" | "heldOut" | "others"): string[] => [
    label,
    ...measures.map(({ relativeData }) => ratio(relativeData[which])),
  ];
  const rate = (share: number | null): string => (share === null ? UNKNOWN : `${(100 * share).toFixed(1)}%`);
  return {
    title: "Power of each measure",
    verdict: [
      headline(study),
      ...(counts[base] < cases ? [understated] : []),
      `Each test sets real blocks of ${study.blockRows} rows against distorted copies of other blocks, out of ` +
        `${study.blocks}, and detects at p ≤ ${level}. Each rate is over ${study.trials} trials. ` +
        `The price deviation is ${figure(study.priceDeviation)} ticks.`,
      ...(scores.length > 0 ? [`The statistics are ${counted(scores.length, "score")} in one test.`] : []),
      ...(names.includes("discriminator")
        ? ["The discriminator also learns each distortion from two thirds of the blocks, which are not counted."]
        : []),
    ],
    tables: [
      {
        title: `Rows a side for ${percent(target)} power`,
        reading: "* The shipped network was neither trained nor tuned on this distortion.",
        header: ["distortion, strength", ...names],
        rows: [
          ...distortions.flatMap((distortion) =>
            distortion.strengths.map((strength, s) => [
              `${marked(distortion)} ${strength}`,
              ...distortion.curves.map((own) => bounded(own[s].needed, whole)),
            ]),
          ),
          [`reached, of ${cases}`, ...counts.map(whole)],
        ],
      },
      ...(base >= 0
        ? [
            {
              title: "Data needed, relative to the published network",
              reading:
                "The median over strengths. A bound counts as its value, and a dash, where no strength tells, as 1.",
              header: ["", ...names],
              rows: [
                ...distortions.map((own) => [marked(own), ...own.relativeData.map((one) => bounded(one, ratio))]),
                ofMedians("median", "all"),
                ofMedians("median, held out", "heldOut"),
                ofMedians("median, others", "others"),
              ],
            },
          ]
        : []),
      {
        title: `False alarms, nominally ${percent(level)}`,
        reading: `Between undistorted blocks, in ${whole(study.falseAlarmTrials)} trials at each size.`,
        header: ["rows a side", ...names],
        rows: [
          ...sizes.map((size, i) => [whole(size), ...measures.map(({ falseAlarms }) => rate(falseAlarms[i]))]),
          ["all", ...measures.map(({ falseAlarmRate }) => rate(falseAlarmRate))],
        ],
      },
    ],
  };
}
