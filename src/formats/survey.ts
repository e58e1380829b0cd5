// The first pass over a table, which finds its parts.
import { InputError } from "../common/input-error.js";
import type { Clock } from "./clock.js";
import { errorAt } from "./errors.js";
import type { Layout } from "./layouts/layout.js";
import { KEY_ROLES } from "./layouts/roles.js";
import { MAX_PARTS } from "./limits.js";
import { type Part, type Run, Splitter } from "./parts.js";
import type { Batch, Plan, Table } from "./table.js";

/** The texts of a row that name its instrument, by role. */
export function labelsAt({ fields, labels }: Batch, row: number): Part["labels"] {
  const roles = [...KEY_ROLES, "symbol"].filter((role) => fields[role]);
  return Object.fromEntries(roles.map((role) => [role, labels[fields[role][row]]]));
}

function allHave(flags: Float64Array | undefined, { from, to }: Run, bits: number): boolean {
  if (!flags) return false;
  for (let row = from; row < to; row++) if (!(flags[row] & bits)) return false;
  return true;
}

export class Survey {
  readonly #parts = new Map<string, Part>();
  readonly #keys = new Map<string, { firstLine: number; rows: number }>();
  readonly #timeless: Part[] = [];
  readonly #splitter = new Splitter();

  constructor(
    readonly file: string,
    readonly layout: Layout,
  ) {}

  /** Of the rows so far. */
  get keyCount(): number {
    return this.#keys.size;
  }

  get partCount(): number {
    return this.#parts.size;
  }

  /** Takes note of a localised batch. Its runs come back with their parts, but for those that only open a book. */
  add(batch: Batch): Run[] {
    const { updates } = this.layout;
    const [flagField = "", openingBits = 0] = updates?.opening ?? [];
    const runs = this.#splitter.runs(batch);
    let details = batch.details ? undefined : batch;
    for (const run of runs) {
      const key = this.#keys.get(run.key) ?? { firstLine: batch.lines[run.from], rows: 0 };
      if (key.rows === 0) this.#keys.set(run.key, key);
      key.rows += run.to - run.from;
      let part = this.#parts.get(run.name);
      if (!part) details ??= batch.details?.();
      if (openingBits && allHave(details?.fields[flagField], run, openingBits)) continue;
      // A book that is kept by updates needs its earlier days too.
      part ??= this.#newPart(details as Batch, run, updates ? key.firstLine : batch.lines[run.from]);
      part.span[1] = batch.lines[run.to - 1];
      part.rows += run.to - run.from;
      run.part = part;
    }
    return runs;
  }

  finish(): Part[] {
    const found = [...this.#parts.values()];
    for (const part of found) part.keyRows = this.#keys.get(part.key)?.rows ?? 0;
    const stray = this.#timeless.find((part) => part.rows === 1 && part.key !== "");
    if (stray && this.#keys.size > 1)
      throw errorAt(
        this.file,
        stray.span[1],
        "a lone row without a time, of no instrument above it. Remove it if it is a total.",
      );
    if (found.length === 1 && this.keyCount === 1) found[0].whole = true;
    return found;
  }

  #newPart(batch: Batch, { key, day, name, from }: Run, firstLine: number): Part {
    const part: Part = { key, day, name, span: [firstLine, 0], rows: 0, keyRows: 0, labels: labelsAt(batch, from) };
    if (Number.isNaN(batch.fields.seconds?.[from])) this.#timeless.push(part);
    if (this.#parts.set(name, part).size <= MAX_PARTS) return part;
    throw new InputError(`${this.file} has more than ${MAX_PARTS} instruments and days, which is the limit.`);
  }
}

function skimPlan({ plan, updates }: Layout): Plan {
  const skim = ["symbol", updates?.opening?.[0] ?? ""];
  const wanted: string[] = [...KEY_ROLES, "date", ...skim];
  const fields = Object.fromEntries(Object.entries(plan.fields).filter(([name]) => wanted.includes(name)));
  return { book: [], fields, time: plan.time, skim };
}

/** The parts of a table, from its key and time columns alone. */
export async function skimParts(table: Table, layout: Layout, clock: Clock): Promise<Part[]> {
  const survey = new Survey(table.file, layout);
  for await (const batch of table.batches(skimPlan(layout), {})) {
    clock.localise(batch);
    survey.add(batch);
  }
  return survey.finish();
}
