// The trunk is a convolution in time, so windows that overlap share every row but the few near their ends that see the
// zero padding. A tile runs its stretch of rows once, and after it, in the same long sequence, each window's two ends
// behind a gap of padding. The ends grow at each stage, so the sequence is laid out anew before it.
import { pad, take } from "../../../nn/ops/index.js";
import type { Parameter } from "../../../nn/parameters.js";
import { input, type Tensor, type Values } from "../../../nn/tensor.js";
import { meanOverTime, REACHES, trunk } from "./deeplob.js";
import { COLUMNS, WINDOW_ROWS } from "./dimensions.js";

/** Windows in a tile. */
export const TILE_WINDOWS = 32;

const TIME = 2;
/** ONNX counts a negative position from the end, where a row of padding is added. */
const PADDING = -1;
const GAP = Math.max(...REACHES.flat());

/** Which rows of the sequence before a stage make up the one that it reads. */
interface Layout {
  positions: Float32Array;
  /** Pairs of a place in `positions` and a row of the window, for each window's rows that are still shared. */
  shared: Int32Array[];
}

export interface Tile {
  /** [TILE_WINDOWS, 96], from the input `features` [1, rows, 40] and those of `place`. */
  embeddings: Tensor;
  /** The inputs that put windows at these rows of the stretch. They hold until the next call. */
  place(starts: ArrayLike<number>): Values;
}

function rowsBetween(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, i) => from + i);
}

/** One layout for each stage, and a last one that lists every window's rows in order. */
function planLayouts(rows: number): Layout[] {
  // Rows before `head` and from `tail` on are a window's own: `ownAt[window][row]` is their place in the sequence.
  let [head, tail] = [0, WINDOW_ROWS];
  const ownAt = Array.from({ length: TILE_WINDOWS }, () => new Int32Array(WINDOW_ROWS));

  const layOut = (positions: number[], gap: number, read: number[]): Layout => {
    const shared = ownAt.map((own) => {
      const pairs: number[] = [];
      positions.push(...new Array(gap).fill(PADDING));
      for (const row of read) {
        if (row >= head && row < tail) pairs.push(positions.length, row);
        own[row] = positions.push(own[row]) - 1;
      }
      return Int32Array.from(pairs);
    });
    return { positions: Float32Array.from(positions), shared };
  };

  const stages = REACHES.map(([back, ahead]) => {
    const ends = [...rowsBetween(0, head + back + ahead), ...rowsBetween(tail - back - ahead, WINDOW_ROWS)];
    const layout = layOut(rowsBetween(0, rows), GAP, ends);
    [head, tail] = [head + back, tail - ahead];
    return layout;
  });
  return [...stages, layOut([], 0, rowsBetween(0, WINDOW_ROWS))];
}

export function buildTile(parameter: Parameter, rows: number): Tile {
  const layouts = planLayouts(rows);
  const positions = layouts.map((layout, i) => input(`layout${i}`, [layout.positions.length]));
  const values = Object.fromEntries(layouts.map((layout, i) => [`layout${i}`, layout.positions]));
  const inception = trunk(parameter, input("features", [1, rows, COLUMNS]), (x, stage, fill) =>
    take(pad(x, TIME, 0, 1, fill), TIME, positions[stage]),
  );
  return {
    embeddings: meanOverTime(take(inception, TIME, positions[REACHES.length])),
    place(starts: ArrayLike<number>): Values {
      for (const { positions, shared } of layouts) {
        for (let window = 0; window < starts.length; window++) {
          const pairs = shared[window];
          for (let i = 0; i < pairs.length; i += 2) positions[pairs[i]] = starts[window] + pairs[i + 1];
        }
      }
      return values;
    },
  };
}
