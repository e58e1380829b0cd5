/** The index on which `target` falls when the weights, not all 0, are laid end to end. Rounding never picks a weight of 0. */
export function pickByWeight(weights: ArrayLike<number>, target: number): number {
  let left = target;
  let picked = 0;
  for (let i = 0; i < weights.length && left >= 0; i++) {
    if (weights[i] > 0) picked = i;
    left -= weights[i];
  }
  return picked;
}
