import { shared } from "../arrays.js";
import type { SparseRows } from "../table.js";
import type { Plan } from "./plan.js";
import type { Sides } from "./resample.js";
import { sumByUnit } from "./unit-sums.js";

/** The unit of a plan that each item, such as a segment or a window, belongs to; −1 leaves the item out. */
export interface Selection {
  plan: Plan;
  real: Int32Array;
  generated: Int32Array;
  /** The real items that match the generated ones, where those are a part of each sequence. */
  standIn?: Int32Array;
  /** The real items of the first half. */
  firstHalf?: Int32Array;
}

/** For each item, the entry of its block in `ofBlock`. An item with block −1 stays out. */
export function byItem(blockOfItem: ArrayLike<number>, ofBlock: Int32Array): Int32Array {
  return shared(Int32Array.from(blockOfItem, (block) => (block < 0 ? -1 : ofBlock[block])));
}

/** For items that lie in the given blocks. */
export function selectItems(plan: Plan, realBlocks: ArrayLike<number>, generatedBlocks: ArrayLike<number>): Selection {
  return {
    plan,
    real: byItem(realBlocks, plan.real.ofBlock),
    generated: byItem(generatedBlocks, plan.generated.ofBlock),
    firstHalf: byItem(realBlocks, plan.firstHalf),
  };
}

/** For items that are the blocks themselves. */
export function selectBlocks(plan: Plan): Selection {
  return { plan, real: plan.real.ofBlock, generated: plan.generated.ofBlock, firstHalf: plan.firstHalf };
}

/** Sums the selected items by unit. `cellOf` takes the items' ids to cells. */
export function selectSides(
  realItems: SparseRows,
  generatedItems: SparseRows,
  selection: Selection,
  cells: number,
  cellOf?: Uint32Array,
): Sides {
  return {
    real: sumByUnit(realItems, selection.real, cells, cellOf),
    generated: sumByUnit(generatedItems, selection.generated, cells, cellOf),
    standIn: selection.standIn && sumByUnit(realItems, selection.standIn, cells, cellOf),
    firstHalf: selection.firstHalf && sumByUnit(realItems, selection.firstHalf, cells, cellOf).total,
  };
}
