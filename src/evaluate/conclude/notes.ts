import { NETWORK_LEVELS, WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import { ENOUGH_WINDOWS } from "../../measures/lob-id/windows.js";
import type { Result } from "../../result/result.js";

const LOB_BENCH_SCORES = 21;

/** What a reader must know about how the result was reached. */
export function notesOnResult({ settings, models }: Omit<Result, "notes">): string[] {
  const notes: string[] = [];
  const count = models.find(({ summary }) => summary)?.summary?.count;
  if (count !== undefined && count < LOB_BENCH_SCORES) {
    notes.push(
      `Summaries cover ${count} score${count === 1 ? "" : "s"}, where LOB-Bench's cover ${LOB_BENCH_SCORES}; compare them only with others over the same.`,
    );
  }
  const lobIds = models.flatMap(({ lobId }) => lobId ?? []);
  const [lobId] = lobIds;
  if (lobId && lobId.levels > 0 && lobId.levels < NETWORK_LEVELS) {
    notes.push(`LOB-ID used ${lobId.levels} of its ${NETWORK_LEVELS} levels, as many as all sides have.`);
  }
  if (lobIds.some(({ stride }) => Math.min(stride.real, stride.generated) < WINDOW_ROWS)) {
    notes.push("Some data is short, so its LOB-ID windows overlap.");
  }
  if (lobId && lobId.windows < ENOUGH_WINDOWS) {
    notes.push(
      `${lobId.windows} windows a side is a small sample, which inflates MIND and FID: read them against their floors.`,
    );
  }
  const unlike = ["conditional", "facts", "lob-id"] as const;
  if (settings.protocol === "published" && unlike.some((measure) => settings.measures.includes(measure))) {
    notes.push(
      "Scores, drift and impact match the reference LOB-Bench. Conditional scores, stylised facts, MIND and FID cannot be set beside published numbers.",
    );
  }
  if (settings.runtime === "wasm") {
    notes.push(
      "Networks ran on the slow portable runtime. For the native one, install again with ONNXRUNTIME_NODE_INSTALL=skip set.",
    );
  }
  return notes;
}
