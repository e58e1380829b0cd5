import { shared } from "../../stats/arrays.js";

/** [count, width] */
export interface Embeddings {
  count: number;
  width: number;
  data: Float32Array;
}

export function takeEmbeddings({ width, data }: Embeddings, indices: ArrayLike<number>): Embeddings {
  const taken = new Float32Array(indices.length * width);
  for (let i = 0; i < indices.length; i++)
    taken.set(data.subarray(indices[i] * width, (indices[i] + 1) * width), i * width);
  return { count: indices.length, width, data: shared(taken) };
}

/** [directions, count] from unit vectors [directions, width]. Four directions share each pass, so they come in fours. */
export function project({ count, width, data }: Embeddings, directions: Float64Array): Float64Array {
  const out = new Float64Array((directions.length / width) * count);
  for (let d = 0; d * width < directions.length; d += 4) {
    const [u0, u1, u2, u3] = [0, 1, 2, 3].map((k) => directions.subarray((d + k) * width, (d + k + 1) * width));
    for (let i = 0; i < count; i++) {
      let s0 = 0;
      let s1 = 0;
      let s2 = 0;
      let s3 = 0;
      for (let j = 0, at = i * width; j < width; j++, at++) {
        const x = data[at];
        s0 += x * u0[j];
        s1 += x * u1[j];
        s2 += x * u2[j];
        s3 += x * u3[j];
      }
      out[d * count + i] = s0;
      out[(d + 1) * count + i] = s1;
      out[(d + 2) * count + i] = s2;
      out[(d + 3) * count + i] = s3;
    }
  }
  return out;
}
