import { readdirSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { isFolder } from "./list-files.js";
import { sortNaturally } from "./names.js";

export interface BenchFolder {
  /** With its version after a slash, where the tree has versions. */
  model: string;
  /** Empty, like `period`, for a folder that stands in no tree. */
  stock: string;
  period: string;
  real: string;
  generated: string;
  prompts?: string;
}

/** MODEL/STOCK/PERIOD/VERSION. */
const MAX_DEPTH = 4;

function labelsOf(root: string, below: string[]): Pick<BenchFolder, "model" | "stock" | "period"> {
  const own = resolve(root).split(sep).at(-1) ?? "";
  // A shallower tree is one model's, MODEL/STOCK/PERIOD entered at MODEL, or a plain folder of models.
  const [model = own, stock = "", period = "", version] = below.length === 2 ? [own, ...below] : below;
  return { model: version ? `${model}/${version}` : model, stock, period };
}

function search(root: string, below: string[]): BenchFolder[] {
  const folder = join(root, ...below);
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = entries
    .filter((entry) => !entry.name.startsWith(".") && isFolder(entry, folder))
    .map(({ name }) => name);
  if (names.includes("data_real") && names.includes("data_gen")) {
    const prompts = names.includes("data_cond") ? join(folder, "data_cond") : undefined;
    return [
      { ...labelsOf(root, below), real: join(folder, "data_real"), generated: join(folder, "data_gen"), prompts },
    ];
  }
  return below.length < MAX_DEPTH ? sortNaturally(names, String).flatMap((name) => search(root, [...below, name])) : [];
}

/** LOB-Bench's folders: one with `data_real` and `data_gen`, or a tree of them. Empty for anything else. */
export async function findBenchFolders(folder: string): Promise<BenchFolder[]> {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? search(folder, []) : [];
}
