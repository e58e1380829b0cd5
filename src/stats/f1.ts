import { mean } from "./describe.js";

/** The mean F1 over the classes that occur among the labels or the predictions. */
export function macroF1(labels: readonly number[], predictions: readonly number[]): number {
  const classes = 1 + [...labels, ...predictions].reduce((most, label) => Math.max(most, label), 0);
  const hits = new Array<number>(classes).fill(0);
  const mentions = new Array<number>(classes).fill(0);
  labels.forEach((label, i) => {
    mentions[label]++;
    mentions[predictions[i]]++;
    if (predictions[i] === label) hits[label]++;
  });
  return mean(hits.flatMap((count, label) => (mentions[label] > 0 ? [(2 * count) / mentions[label]] : [])));
}
