import type { Chunk } from "../../market/sequence.js";
import type { RuntimeName } from "../../nn/runtime.js";
import { concatenate, shared } from "../../stats/arrays.js";
import type { Embeddings } from "./embeddings.js";
import type { Embedder } from "./network/embedder.js";
import { type WindowChoice, windowStarts } from "./windows.js";

export interface EmbeddedWindows {
  runtime: RuntimeName;
  /** For each window, its sequence and the step at which it starts. */
  sequences: number[];
  starts: number[];
  /** [windows, width] */
  embeddings: Float32Array;
}

export function embeddingsOf({ starts, embeddings }: Pick<EmbeddedWindows, "starts" | "embeddings">): Embeddings {
  return { count: starts.length, width: embeddings.length / starts.length, data: embeddings };
}

/** Short sequences wait until they make up this many rows, so that the network runs on full batches. */
const WAITING_ROWS = 12_800;

export class WindowRecorder {
  readonly #sequences: number[] = [];
  readonly #starts: number[] = [];
  readonly #embeddings: Float32Array[] = [new Float32Array()];
  #waiting: { sequence: Chunk; starts: number[] }[] = [];
  #waitingRows = 0;

  constructor(
    readonly embedder: Embedder,
    readonly choice: WindowChoice,
  ) {}

  /** `index` is the sequence's place in its data set, which decides the windows; `sequence` is what they are noted under. */
  async add(chunk: Chunk, index: number, sequence: number): Promise<void> {
    const starts = windowStarts(chunk, index, this.choice);
    if (starts.length === 0) return;
    for (const start of starts) {
      this.#sequences.push(sequence);
      this.#starts.push(chunk.offset + start);
    }
    this.#waiting.push({ sequence: chunk, starts });
    this.#waitingRows += chunk.rows;
    if (this.#waitingRows >= WAITING_ROWS) await this.#flush();
  }

  async finish(): Promise<EmbeddedWindows> {
    await this.#flush();
    const embeddings = shared(concatenate(this.#embeddings));
    return { runtime: this.embedder.runtime, sequences: this.#sequences, starts: this.#starts, embeddings };
  }

  async #flush(): Promise<void> {
    if (this.#waiting.length > 0) this.#embeddings.push(await this.embedder.embed(this.#waiting));
    this.#waiting = [];
    this.#waitingRows = 0;
  }
}
