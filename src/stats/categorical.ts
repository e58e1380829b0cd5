/**
 * The index on which `target` falls when the weights from `from` up to `to`, not all 0, are laid end to end. Rounding never
 * picks a weight of 0.
 */
export function pickByWeight(
  weights: ArrayLike<number>,
  target: number,
  from: number = 0,
  to: number = weights.length,
): number {
  let left = target;
  let picked = from;
  for (let i = from; i < to && left >= 0; i++) {
    if (weights[i] > 0) picked = i;
    left -= weights[i];
  }
  return picked;
}
