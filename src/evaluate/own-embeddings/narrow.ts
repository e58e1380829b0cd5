import { type Embeddings, project } from "../../measures/lob-id/embeddings.js";
import { Random } from "../../stats/random.js";

/** FID's time grows with the cube of the width, and its memory with the square. */
export const MOST_FID_WIDTH = 256;

/** Wider embeddings under one random linear map that keeps squared distances on average (Johnson and Lindenstrauss). */
export function narrow(embeddings: Embeddings, seed: number): Embeddings {
  const { count, width } = embeddings;
  if (width <= MOST_FID_WIDTH) return embeddings;
  const random = new Random(seed, "narrowing");
  const axes = new Float64Array(MOST_FID_WIDTH * width).map(() => random.normal() / Math.sqrt(MOST_FID_WIDTH));
  const byAxis = project(embeddings, axes); // [axes, count]
  const data = new Float32Array(byAxis.length).map(
    (_, at) => byAxis[(at % MOST_FID_WIDTH) * count + Math.floor(at / MOST_FID_WIDTH)],
  );
  return { count, width: MOST_FID_WIDTH, data };
}
