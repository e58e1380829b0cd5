import { counted, figure, listed, UNKNOWN, whole } from "../../common/words.js";
import type { AboveFloor, Study } from "../../result/study.js";
import type { Summary } from "./summary.js";

function basis({ settings }: Study, ...windows: number[]): string {
  const ends = new Set([Math.min(...windows), Math.max(...windows)].map(whole));
  return `The network is ${settings.networks[0]?.name ?? UNKNOWN}, with n = ${[...ends].join(" to ")}.`;
}

function times(ratio: number | null): string {
  return ratio === null ? UNKNOWN : `${figure(ratio)}×`;
}

/** "+75%", "−95%" */
export function signedPercent(share: number): string {
  return `${share < 0 ? "−" : "+"}${whole(Math.abs(100 * share))}%`;
}

function aboveFloor(above: AboveFloor | null): string {
  if (!above) return UNKNOWN;
  return signedPercent(above.mean) + (above.standardError === null ? "" : ` ± ${whole(100 * above.standardError)}%`);
}

export function stabilitySummary(study: Study<"stability">): Summary {
  const { parts, mind, within, between } = study;
  const nearest = mind.map((row, a) => {
    const others = row.with(a, Number.POSITIVE_INFINITY);
    return others.indexOf(Math.min(...others));
  });
  const own = parts.filter(({ instrument }, a) => parts[nearest[a]]?.instrument === instrument).length;
  const meanOver = (a: number, same: boolean): string => {
    const values = mind[a].filter((_, b) => b !== a && (parts[b].instrument === parts[a].instrument) === same);
    return figure(values.length > 0 ? values.reduce((total, value) => total + value) / values.length : null);
  };
  const means = [
    within === null ? [] : `${figure(within)} within an instrument`,
    between === null ? [] : `${figure(between)} between instruments`,
  ].flat();
  return {
    title: "Stability of MIND",
    verdict: [
      `Mean MIND is ${listed(means)}.`,
      ...(means.length > 1 ? [`For ${own} of ${parts.length} parts the nearest is of the same instrument.`] : []),
      basis(study, study.windows),
    ],
    tables: [
      {
        title: "Mean MIND to the other parts",
        header: ["", "same instrument", "others", "nearest"],
        rows: parts.map(({ name }, a) => [name, meanOver(a, true), meanOver(a, false), figure(mind[a][nearest[a]])]),
      },
    ],
  };
}

export function sensitivitySummary(study: Study<"sensitivity">): Summary {
  const { perturbations, priceDeviations, data } = study;
  const reversed = perturbations.filter(({ reversals }) => reversals > 0);
  const strengths = [...new Set(perturbations.flatMap((own) => own.strengths))].sort((a, b) => a - b);
  return {
    title: "Sensitivity of MIND",
    verdict: [
      reversed.length === 0
        ? `MIND rises without reversal under all ${perturbations.length} perturbations.`
        : `MIND fails to rise under ${listed(reversed.map(({ name, reversals }) => `${name} (${counted(reversals, "step")})`))}.`,
      `For prices, ε counts in deviations of ${listed(priceDeviations.map(figure), 5)} ticks; for rows it is the share deleted.`,
      basis(study, study.windows),
    ],
    tables: [
      {
        title: `MIND from the unperturbed windows${data.length > 1 ? `, mean of ${data.length} days` : ""}`,
        header: ["ε", ...perturbations.map(({ name }) => name)],
        rows: strengths.map((strength) => [
          `${strength}`,
          ...perturbations.map((own) => figure(own.mean[own.strengths.indexOf(strength)])),
        ]),
      },
    ],
  };
}

export function momentSummary(study: Study<"moment-attack">): Summary {
  const { fid, mind, momentLoss, threshold, feasible, steps } = study;
  const loss = `${figure(momentLoss)} after ${counted(steps.length, "step")}, against ${figure(threshold)} for a real batch`;
  return {
    title: "Moment-matching attack on FID",
    verdict: [
      feasible
        ? `With the moments matched, FID is at ${times(fid.ratio)} its floor and MIND at ${times(mind.ratio)}.`
        : "The attack did not match the moments, so its distances say nothing against FID.",
      ...(feasible && Number(mind.ratio) <= Number(fid.ratio)
        ? ["The attack found no change that MIND sees better than FID."]
        : []),
      `The moment loss is ${loss}.`,
      basis(study, study.windows),
    ],
    tables: [
      {
        title: "Distance from real windows",
        header: ["", "attack", "floor", "ratio"],
        rows: Object.entries({ FID: fid, MIND: mind }).map(([name, { value, floor, ratio }]) => [
          name,
          figure(value),
          figure(floor),
          times(ratio),
        ]),
      },
    ],
  };
}

export function deepBookSummary(study: Study<"deep-book-attack">): Summary {
  const { days, data, scores } = study;
  const count = counted(Object.keys(scores).length, "book score");
  return {
    title: "Deep-book attack",
    verdict: [
      `Against the floor, MIND is at ${aboveFloor(study.mind)} and the mean L1 of ${count} at ${aboveFloor(study.l1)}.`,
      "−100% sees no difference, 0% is the distance between the even and the odd blocks, and more is detection.",
      basis(study, ...days.map(({ windows }) => windows)),
    ],
    tables: [
      {
        title: "MIND",
        header: ["", "deep sizes changed", "attack", "floor", "above floor"],
        rows: days.map(({ changed, mind: { value, floor, ratio } }, day) => [
          data[day].name,
          `${whole(100 * changed)}%`,
          figure(value),
          figure(floor),
          ratio === null ? UNKNOWN : signedPercent(ratio - 1),
        ]),
      },
      {
        title: "Book scores above their floors",
        header: ["", "L1", "Wasserstein"],
        rows: Object.entries({ ...scores, mean: study }).map(([name, { l1, wasserstein }]) => [
          name,
          aboveFloor(l1),
          aboveFloor(wasserstein),
        ]),
      },
    ],
  };
}

export function checkpointSummary(study: Study<"checkpoints">): Summary {
  const { checkpoints, models } = study;
  const final = checkpoints[checkpoints.length - 1].ranking;
  const settled = 1 + checkpoints.findLastIndex(({ ranking }) => ranking.some((name, i) => name !== final[i]));
  const since =
    settled === 0
      ? `is the same at all ${checkpoints.length} checkpoints`
      : settled === checkpoints.length - 1
        ? "still changes at the last checkpoint"
        : `is the same from C${settled + 1} on`;
  return {
    title: "MIND along the network's training",
    verdict: [
      final.length > 1 ? `The ranking ${since}: ${final.join(", ")}.` : "A ranking takes two models or more.",
      `Each MIND has n = ${whole(study.windows)}.`,
    ],
    tables: [
      {
        title: "MIND (rank)",
        header: ["", ...checkpoints.map((_, i) => `C${i + 1}`)],
        rows: models.map((name, model) => [
          name,
          ...checkpoints.map(
            ({ mind, ranking }) => `${figure(mind[model]?.value)} (${ranking.indexOf(name) + 1 || UNKNOWN})`,
          ),
        ]),
      },
      {
        title: "Checkpoints",
        reading: "The loss is that of the mid-price trend on the last fifth of the real data.",
        header: ["", "step", "loss"],
        rows: checkpoints.map(({ name, step, loss }, i) => [
          `C${i + 1} ${name}`,
          step === null ? UNKNOWN : whole(step),
          figure(loss),
        ]),
      },
    ],
  };
}
