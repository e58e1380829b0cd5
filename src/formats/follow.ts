// The first pass over a table of orders or updates. It follows each instrument's book without recording it, and so
// learns how many rows each day has and the book that it starts with: no day is then rebuilt from the file's start.
import { NS_PER_SECOND } from "../market/sequence.js";
import type { Problem } from "../result/result.js";
import { type Clock, countFrom } from "./clock.js";
import { Held, heldBytes, toShared } from "./held.js";
import type { Feed } from "./layouts/feed.js";
import type { Layout, Updates } from "./layouts/layout.js";
import type { Part, Run } from "./parts.js";
import { labelsAt, Survey } from "./survey.js";
import { type Batch, copyBatch, type Table } from "./table.js";
import { SECONDS_PER_DAY } from "./times.js";

/** One instrument. */
interface Followed {
  feed: Feed;
  /** The rows applied so far. */
  rows: number;
  /** The part that it is in, from whose midnight the feed's times count. */
  part?: Part;
  /** False where the rows have come back to a part that they had left. */
  counting: boolean;
}

class Follower {
  /** By key; null for an instrument that is not wanted. */
  readonly #followed = new Map<string, Followed | null>();
  readonly #entered = new Set<Part>();

  constructor(readonly updates: Updates) {}

  meet(batch: Batch, runs: Run[], isWanted: (labels: Part["labels"]) => boolean): void {
    for (const { key, from } of runs) {
      if (this.#followed.has(key)) continue;
      const wanted = isWanted(labelsAt(batch, from));
      this.#followed.set(key, wanted ? { feed: this.updates.feed(0, {}), rows: 0, counting: true } : null);
    }
  }

  /** The batch is used up. */
  apply(batch: Batch, runs: Run[]): void {
    this.updates.decode(batch);
    for (const { key, part, from, to } of runs) {
      const followed = this.#followed.get(key);
      if (!followed) continue;
      if (part && part !== followed.part) this.#enter(followed, part, batch.lines[from]);
      const { feed } = followed;
      feed.applyRows(batch, countFrom(followed.part?.day || 0, batch, from, to), from, to);
      followed.rows += to - from;
      if (part) part.books = followed.counting ? feed.rows + feed.pending : undefined;
    }
  }

  #enter(followed: Followed, part: Part, line: number): void {
    const { feed, part: last } = followed;
    feed.restart(((part.day || 0) - (last?.day || 0)) * SECONDS_PER_DAY * NS_PER_SECOND);
    followed.part = part;
    followed.counting = !this.#entered.has(part);
    this.#entered.add(part);
    if (!last || !followed.counting) return;
    part.span[0] = line;
    part.start = { state: feed.save(), keyRow: followed.rows };
  }
}

/**
 * The parts of a table of updates. A table of one instrument that fits in `room` bytes is held, so that it is parsed only
 * once. While it has a single day, it is not even followed, since its rows can be counted later if anyone asks.
 */
export async function followParts(
  table: Table,
  layout: Layout,
  clock: Clock,
  room: number,
  isWanted: (labels: Part["labels"]) => boolean,
): Promise<{ parts: Part[]; bytes: number }> {
  const survey = new Survey(table.file, layout);
  const follower = new Follower(layout.updates as Updates);
  const problems: Problem[] = [];
  const kept: Batch[] = [];
  const unfollowed: [Batch, Run[]][] = [];
  let bytes = 0;
  for await (const batch of table.batches(layout.plan, { problems })) {
    clock.localise(batch);
    const runs = survey.add(batch);
    follower.meet(batch, runs, isWanted);
    bytes += heldBytes(batch, layout);
    const copy = survey.keyCount <= 1 && bytes <= room ? toShared(batch, layout) : undefined;
    if (copy) kept.push(copy);
    else kept.length = 0;
    if (copy && survey.partCount <= 1) unfollowed.push([copy, runs]);
    else {
      for (const [earlier, itsRuns] of unfollowed.splice(0)) follower.apply(copyBatch(earlier), itsRuns);
      follower.apply(batch, runs);
    }
  }
  const parts = survey.finish();
  const wanted = kept.length > 0 ? parts.filter(({ labels }) => isWanted(labels)) : [];
  for (const part of wanted) {
    const [first, last] = part.span;
    const own = kept.filter(({ lines, rows }) => lines[0] <= last && lines[rows - 1] >= first);
    part.held = new Held(own, table, part === wanted[0] ? problems : []);
  }
  return { parts, bytes: wanted.length > 0 ? bytes : 0 };
}
