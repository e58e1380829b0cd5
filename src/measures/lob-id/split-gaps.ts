/** ∫ (F⁻¹ − G⁻¹)² between two ascending samples of any sizes, over the merged steps i/n and j/m. NaN if one is empty. */
export function squaredGap(a: Float64Array, b: Float64Array): number {
  const [n, m] = [a.length, b.length];
  let total = 0;
  // Places count in units of 1/nm, which keeps them whole.
  for (let i = 0, j = 0, place = 0; i < n && j < m; ) {
    const [endA, endB] = [(i + 1) * m, (j + 1) * n];
    const end = Math.min(endA, endB);
    total += (end - place) * (a[i] - b[j]) ** 2;
    place = end;
    i += Number(endA === end);
    j += Number(endB === end);
  }
  return total / (n * m);
}

/**
 * For projections [directions, windows], a function from a split of the windows (1 for the first part, 0 for the second)
 * to the squared gap between the parts, averaged over the directions. Sorting is done once, for all splits.
 */
export function splitGaps(projections: Float64Array, windows: number): (inFirst: Uint8Array) => number {
  const sorted = Array.from({ length: projections.length / windows }, (_, direction) => {
    const values = projections.subarray(direction * windows, (direction + 1) * windows);
    const order = new Uint32Array(windows).map((_, window) => window).sort((a, b) => values[a] - values[b]);
    return { order, values: values.slice().sort() };
  });
  const [first, second] = [new Float64Array(windows), new Float64Array(windows)];
  return (inFirst) => {
    let total = 0;
    for (const { order, values } of sorted) {
      let count = 0;
      for (let rank = 0; rank < windows; rank++) {
        // Writing to both spares a branch that cannot be predicted.
        first[count] = second[rank - count] = values[rank];
        count += inFirst[order[rank]];
      }
      total += squaredGap(first.subarray(0, count), second.subarray(0, windows - count));
    }
    return total / sorted.length;
  };
}
