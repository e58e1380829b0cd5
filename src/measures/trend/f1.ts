import { mean } from "../../stats/describe.js";
import { CLASSES } from "./windows.js";

/** The mean F1 over the classes that occur among the labels or the predictions. */
export function macroF1(labels: readonly number[], predictions: readonly number[]): number {
  const hits = new Array<number>(CLASSES).fill(0);
  const mentions = new Array<number>(CLASSES).fill(0);
  labels.forEach((label, i) => {
    mentions[label]++;
    mentions[predictions[i]]++;
    if (predictions[i] === label) hits[label]++;
  });
  return mean(hits.flatMap((count, label) => (mentions[label] > 0 ? [(2 * count) / mentions[label]] : [])));
}
