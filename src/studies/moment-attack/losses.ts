// The two losses of the attack, and their gradients with respect to the embeddings.
import { Matrix } from "ml-matrix";
import { type Embeddings, project } from "../../measures/lob-id/embeddings.js";
import { centreOf, sumMoments, toGaussian } from "../../measures/lob-id/moments.js";
import { sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";

const DIRECTIONS = 128;

/** The moments of a set of embeddings whose members change, against those of a target. */
export class MomentGap {
  readonly #centre: Float64Array;
  readonly #target: Matrix;
  readonly #moments: Float64Array;

  constructor(target: Embeddings, members: Embeddings) {
    this.#centre = centreOf(target);
    this.#target = toGaussian(sumMoments(target, this.#centre), target.width).covariance;
    this.#moments = sumMoments(members, this.#centre);
  }

  replace(before: Embeddings, after: Embeddings): void {
    const [lost, gained] = [before, after].map((members) => sumMoments(members, this.#centre));
    for (let i = 0; i < lost.length; i++) this.#moments[i] += gained[i] - lost[i];
  }

  #gaps(): { shift: Float64Array; excess: Matrix } {
    const { mean, covariance } = toGaussian(this.#moments, this.#centre.length);
    return { shift: mean, excess: covariance.sub(this.#target) };
  }

  /** ‖Ē − μ‖² + ‖Σ_E − Σ‖²/d */
  loss(): number {
    const { shift, excess } = this.#gaps();
    return sum(shift.map((value) => value * value)) + excess.norm("frobenius") ** 2 / shift.length;
  }

  /** For some of the members: 2(Ē − μ)/n + 4(Σ_E − Σ)(e − Ē)/(d(n − 1)). */
  gradient({ count, width, data }: Embeddings): Float64Array {
    const { shift, excess } = this.#gaps();
    const [n] = this.#moments;
    const pull = Matrix.from1DArray(count, width, data)
      .subRowVector(Array.from(shift, (value, i) => value + this.#centre[i]))
      .mmul(excess)
      .mul(4 / (width * (n - 1)))
      .addRowVector(Array.from(shift, (value) => (2 * value) / n));
    return Float64Array.from(pull.to1DArray());
  }
}

/** The squared Wasserstein-2 distance, averaged over random directions of unit mean square. Both have one count. */
export function shapeLoss(
  attack: Embeddings,
  real: Embeddings,
  random: Random,
): { loss: number; gradient: Float64Array } {
  const { count, width } = attack;
  const directions = new Float64Array(DIRECTIONS * width).map(() => random.normal() / Math.sqrt(width));
  const [x, y] = [project(attack, directions), project(real, directions)];
  const gradient = new Float64Array(count * width);
  const order = new Int32Array(count).map((_, i) => i);
  let loss = 0;
  for (let direction = 0; direction < DIRECTIONS; direction++) {
    const [own, theirs] = [x, y].map((side) => side.subarray(direction * count, (direction + 1) * count));
    theirs.sort();
    order.sort((a, b) => own[a] - own[b]);
    for (let rank = 0; rank < count; rank++) {
      const gap = own[order[rank]] - theirs[rank];
      const slope = (2 * gap) / (count * DIRECTIONS);
      loss += (gap * gap) / (count * DIRECTIONS);
      for (let j = 0; j < width; j++) gradient[order[rank] * width + j] += slope * directions[direction * width + j];
    }
  }
  return { loss, gradient };
}
