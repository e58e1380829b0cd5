// Where generated rows go on disk: LOB-Bench's three folders, or the pair of one long run.
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeDraftFolder } from "../../common/draft-folder.js";
import { InputError } from "../../common/input-error.js";
import { checkOutputFolder } from "../../common/output-file.js";
import type { Source } from "../../formats/dataset.js";
import { type LobsterFiles, writeLobster } from "../../formats/lobster-writer.js";
import type { Sequence } from "../../market/sequence.js";
import { toTicks } from "../../market/ticks.js";
import type { Prompt, PromptPlan } from "./prompts.js";

const FOLDERS = ["data_cond", "data_real", "data_gen"];
const LOBSTER_UNIT = 1e-4;
const LAYOUT_FILE = /(message|orderbook)_real_id_.*\.csv(\.gz)?$/;

/** TICKER_DATE_{message,orderbook}_ENDING.csv. LOB-Bench takes the second field for the date, so there always is one. */
function pairIn(folder: string, { instrument = "DATA", date = "undated" }: Source, ending: string): LobsterFiles {
  const file = (role: string): string =>
    join(folder, `${instrument.replace(/[^A-Za-z0-9]/g, "-")}_${date}_${role}_${ending}.csv`);
  return { messageFile: file("message"), bookFile: file("orderbook") };
}

/** How a run is written. */
interface Destination {
  out: string;
  force: boolean;
  plan: PromptPlan;
  tick: number;
}

/** Tools that read LOBSTER files expect whole prices, so decimal ones are written in its unit where that makes them so. */
function inFileUnit({ plan, tick }: Destination): (sequence: Sequence) => Sequence {
  const decimal = !Number.isInteger(tick) && Number.isInteger(Number((tick / LOBSTER_UNIT).toPrecision(12)));
  if (!decimal || plan.benchFolder) return (sequence) => sequence;
  plan.notes.push("Prices are written multiplied by 10000, as LOBSTER's are.");
  return (sequence) => toTicks(sequence, LOBSTER_UNIT);
}

/** Refuses to replace `files` unasked, and the data that is being read in any case. */
function checkReplacing(files: string[], plan: PromptPlan, force: boolean): void {
  if (files.length === 0) return;
  const folders = new Set(files.map((file) => realpathSync(dirname(file))));
  const input = plan.files.find((file) => existsSync(file) && folders.has(realpathSync(dirname(file))));
  if (input) throw new InputError(`Writing there could replace ${input}, which is being read. Choose another --out.`);
  if (!force)
    throw new InputError(`${files[0]} exists. Add --force to replace the earlier output, or choose another --out.`);
}

/** Writes one long run as a LOBSTER pair in `out`. */
export async function writeRun(
  pieces: AsyncIterable<Sequence>,
  to: Destination,
  prompt: Prompt,
  model: string,
): Promise<void> {
  const { out, force, plan } = to;
  checkOutputFolder(out);
  const files = pairIn(out, prompt.source, `${prompt.rows.levels}_${model}`);
  checkReplacing(Object.values(files).filter(existsSync), plan, force);
  mkdirSync(out, { recursive: true });
  const convert = inFileUnit(to);
  async function* converted(): AsyncGenerator<Sequence> {
    for await (const piece of pieces) yield convert(piece);
  }
  await writeLobster(converted(), files);
}

/** LOB-Bench's layout. It is written in a hidden folder and moved into place when whole. */
export class BenchWriter {
  readonly #out: string;
  readonly #draft: ReturnType<typeof makeDraftFolder>;
  readonly #folders: string[];
  readonly #replaced: string[];
  readonly #convert: (sequence: Sequence) => Sequence;

  constructor(to: Destination) {
    const { out, force, plan } = to;
    checkOutputFolder(out);
    // Generating into the folder that the prompts come from adds data_gen alone.
    const inPlace = plan.benchFolder && existsSync(out) && realpathSync(out) === realpathSync(plan.benchFolder);
    this.#out = out;
    this.#convert = inFileUnit(to);
    this.#folders = inPlace ? ["data_gen"] : FOLDERS;
    this.#replaced = this.#folders
      .map((name) => join(out, name))
      .filter(existsSync)
      .flatMap((folder) => readdirSync(folder).flatMap((name) => (LAYOUT_FILE.test(name) ? join(folder, name) : [])));
    checkReplacing(this.#replaced, plan, force);
    mkdirSync(out, { recursive: true });
    this.#draft = makeDraftFolder(out);
    for (const name of this.#folders) mkdirSync(join(this.#draft.path, name));
  }

  async add({ source, id, rows, real }: Prompt, rollout: number, generated: Sequence): Promise<void> {
    const write = async (folder: string, ending: string, sequence: Sequence | undefined): Promise<void> => {
      if (!sequence || !this.#folders.includes(folder)) return;
      const files = pairIn(join(this.#draft.path, folder), source, ending);
      if (existsSync(files.bookFile))
        throw new InputError(`${source.name} has the date and real_id of another prompt.`);
      await writeLobster([this.#convert(sequence)], files);
    };
    if (rollout === 0) {
      await write("data_cond", `real_id_${id}`, rows);
      await write("data_real", `real_id_${id}`, real);
    }
    await write("data_gen", `real_id_${id}_gen_id_${rollout}`, generated);
  }

  /** All of an earlier run's files go, or they would be scored as this one's. */
  publish(): void {
    for (const file of this.#replaced) rmSync(file);
    for (const name of this.#folders) {
      const [from, to] = [join(this.#draft.path, name), join(this.#out, name)];
      const files = readdirSync(from);
      if (existsSync(to)) for (const file of files) renameSync(join(from, file), join(to, file));
      else if (files.length > 0) renameSync(from, to);
    }
  }

  close(): void {
    this.#draft.discard();
  }
}
