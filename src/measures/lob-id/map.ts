import { EigenvalueDecomposition } from "ml-matrix";
import type { LobId } from "../../result/result.js";
import { Random } from "../../stats/random.js";
import type { Embeddings } from "./embeddings.js";
import { centreOf, sumMoments, toGaussian } from "./moments.js";

const MOST_POINTS = 300;

/** Some windows of each side on the first two principal axes of the real embeddings. */
export function drawMap(real: Embeddings, generated: Embeddings, seed: number): LobId["map"] {
  const { width } = real;
  const centre = centreOf(real);
  const { covariance } = toGaussian(sumMoments(real, centre), width);
  // Eigenvalues come in ascending order.
  const { eigenvectorMatrix } = new EigenvalueDecomposition(covariance, { assumeSymmetric: true });
  const [across, up] = [1, 2].map((rank) => eigenvectorMatrix.getColumn(Math.max(0, width - rank)));
  const points = ({ count, data }: Embeddings): [number, number][] =>
    Array.from(new Random(seed, "map").permutation(count).subarray(0, MOST_POINTS), (item) => {
      const along = (axis: number[]): number =>
        Number(
          axis.reduce((total, weight, i) => total + weight * (data[item * width + i] - centre[i]), 0).toPrecision(4),
        );
      return [along(across), along(up)];
    });
  return { real: points(real), generated: points(generated) };
}
