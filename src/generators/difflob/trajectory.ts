// One rollout: the books so far, and what the network is told about the next window.
import { InputError } from "../../common/input-error.js";
import { joinRows, LEVEL_WIDTH, type Sequence, sliceRows } from "../../market/sequence.js";
import type { Random } from "../../stats/random.js";
import type { Repairs, Rollout } from "../generator.js";
import { scoreAt } from "../learned/scale.js";
import { type Book, type Books, openBooks, writeBook } from "./books.js";
import { encodeBooks, type Outlook, outlookOf, type Past, remember } from "./conditions.js";
import type { Decoder } from "./decoder.js";
import { CHANNELS, cellsOf, encodeFrame, STATE_CHANNELS } from "./frames.js";
import type { Request } from "./regimes.js";

/** A counterfactual draws its regime from the top or bottom share of the training data. */
const EXTREME_SHARE = 0.2;

export class Trajectory {
  readonly random: Random;
  readonly #width: number;
  readonly #past: Past;
  /** For an oracle: the prompt's last row and what really followed. */
  readonly #future: Books | undefined;
  readonly #promptRows: number;
  #book: Book;
  #timeNs: number;
  #made = 0;

  constructor(
    { prompt, future, random }: Rollout,
    readonly decoder: Decoder,
    readonly request: Request,
    readonly context: number,
  ) {
    const { levels } = decoder.codec;
    if (prompt.levels !== levels) {
      throw new InputError(
        `The prompts have ${prompt.levels} levels and difflob was fitted on ${levels}. Give both the same --depth.`,
      );
    }
    if (request === "future" && !future) {
      throw new InputError(
        "--regime future needs the real rows after each prompt, and --long or a prompt at the end of the data has none.",
      );
    }
    const books = openBooks(prompt, levels);
    const { frames, means } = encodeBooks(books, decoder.scales, levels);
    const bare = (sequence: Sequence): Sequence => ({
      ...sequence,
      messages: undefined,
      bookOrigin: undefined,
      messageOrigin: undefined,
    });
    this.random = random;
    this.#width = CHANNELS * cellsOf(levels);
    this.#past = {
      frames: frames.slice(-context * this.#width),
      usual: means.slice(-STATE_CHANNELS * cellsOf(levels)),
    };
    this.#future = future && openBooks(joinRows([bare(sliceRows(prompt, prompt.rows - 1)), bare(future)]), levels);
    this.#promptRows = books.rows;
    this.#book = books.at(books.rows - 1);
    this.#timeNs = decoder.codec.timed ? (books.timeNs.findLast(Number.isFinite) ?? 0) : Number.NaN;
  }

  conditions(): { past?: Past; outlook: Outlook } {
    return { past: this.request === "null" ? undefined : this.#past, outlook: this.#outlook() };
  }

  #outlook(): Outlook {
    const { request, random, context } = this;
    const from = this.#made + 1;
    if (this.#future && from < this.#future.rows) {
      return outlookOf(this.#future, from, Math.min(from + context, this.#future.rows), this.decoder.scales);
    }
    if (typeof request === "string") return {};
    const draw = (end?: string): number | undefined =>
      end === undefined ? undefined : (end === "high" ? -1 : 1) * scoreAt(EXTREME_SHARE * random.uniform());
    const steady = (score?: number): number[] | undefined => (score === undefined ? undefined : [score]);
    return {
      trend: draw(request.trend),
      volatility: draw(request.volatility),
      liquidity: steady(draw(request.liquidity)),
      imbalance: steady(draw(request.imbalance)),
    };
  }

  /** Decodes the first `rows` frames of a window, which then become the past. */
  advance(window: Float32Array, rows: number, repairs: Repairs): Sequence {
    const { decoder } = this;
    const { levels, eventTime, timed } = decoder.codec;
    const [book, timeNs] = [new Float64Array(rows * levels * LEVEL_WIDTH), new Float64Array(rows)];
    for (let row = 0; row < rows; row++) {
      const frame = window.subarray(row * this.#width, (row + 1) * this.#width);
      const [before, waitNs] = [this.#book, decoder.waitNs(frame)];
      // A window that was told nothing does not continue the book before it, so it starts from its own first frame.
      const continues = eventTime && (row > 0 || this.request !== "null");
      this.#book = continues ? decoder.successor(before, frame, repairs) : decoder.snapshot(before, frame);
      this.#timeNs += waitNs;
      timeNs[row] = this.#timeNs;
      writeBook(this.#book, book, row * levels * LEVEL_WIDTH);
      encodeFrame(decoder.scales, before, this.#book, waitNs, frame);
      remember(this.#past.usual, frame, this.#promptRows + this.#made++);
    }
    this.#past.frames = window;
    repairs.events += rows;
    return { rows, levels, book, timeNs: timed ? timeNs : undefined };
  }
}
