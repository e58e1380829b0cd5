import { InputError } from "../../common/input-error.js";
import { nameOf } from "../bytes.js";
import type { FileRef } from "../dataset.js";
import { NotData, quote } from "../errors.js";
import { plainName } from "../layouts/book-columns.js";
import { MAX_PARTS } from "../limits.js";
import { stemOf } from "../names.js";
import { zipMembers } from "../zip.js";
import { booksView, isMessageShape, messagesView, sideView, timesView, type View } from "./array-layouts.js";
import type { ArrayColumns } from "./arrays.js";
import { openNpy } from "./npy.js";

/** The names of arrays in an .npz. Messages come first, so that their times are the ones used. */
const NAMES = {
  messages: /^(messages?|msgs?)$/,
  times: /^(times?|timestamps?|ts|t)$/,
  books: /^((order)?books?|lobs?|l2)$/,
  asks: /^asks?$/,
  bids: /^bids?$/,
};

type Arrays = Partial<Record<keyof typeof NAMES, FileRef>>;

async function arraysIn(file: FileRef, role: "books" | "messages"): Promise<Arrays> {
  if (!/\.npz$/i.test(nameOf(file))) return { [role]: file };
  if (file.member) throw new InputError(`${nameOf(file)} is an archive within an archive. Unpack the outer one.`);
  const members = await zipMembers(file.path);
  const names = members.map((member) => stemOf(nameOf(member)));
  const named = Object.entries(NAMES).map(([key, name]) => [
    key,
    members[names.findIndex((stem) => name.test(plainName(stem)))],
  ]);
  const arrays: Arrays = Object.fromEntries(named.filter(([, member]) => member));
  if (arrays.books || arrays.messages || (arrays.asks && arrays.bids)) return arrays;
  if (members.length === 1) return { [role]: members[0] };
  throw new NotData(
    `${file.path} holds the arrays ${names.slice(0, 20).map(quote).join(", ")}. Expected "books", perhaps with "messages" or "times".`,
  );
}

async function viewsOf({ messages, times, books, asks, bids }: Arrays): Promise<{ events: View[]; states: View[] }> {
  const events = messages ? [messagesView(await openNpy(messages))] : times ? [timesView(await openNpy(times))] : [];
  if (books) {
    const array = await openNpy(books);
    return !messages && isMessageShape(array)
      ? { events: [messagesView(array)], states: [] }
      : { events, states: [booksView(array)] };
  }
  return {
    events,
    states: asks && bids ? [sideView(await openNpy(asks), "ask"), sideView(await openNpy(bids), "bid")] : [],
  };
}

/** The sequences in an .npy or .npz file, or in a pair of them. */
export async function numpySequences(books?: FileRef, messages?: FileRef): Promise<ArrayColumns[]> {
  const arrays = {
    ...(messages && (await arraysIn(messages, "messages"))),
    ...(books && (await arraysIn(books, "books"))),
  };
  const file = nameOf((books ?? messages) as FileRef);
  const { events, states } = await viewsOf(arrays);
  const views = [...events, ...states];
  const [{ sequences, rows: given, producer }] = views;
  // Books may open with the state before the first message. LOBS5's always do, and then lack the last state.
  const surplus = arrays.messages && states[0]?.rows === given + 1 ? 1 : 0;
  const shift = surplus || (arrays.messages && producer === "LOBS5" && states.length > 0 ? 1 : 0);
  const rows = Math.max(0, given - shift + surplus);
  const odd = states.find((view) => view.sequences !== sequences || view.rows !== given + surplus);
  if (odd) {
    const [first, second] = [views[0], odd].map(
      ({ array }) => `${nameOf(array.file)} has the shape [${array.shape.join(", ")}]`,
    );
    throw new InputError(`${first} and ${second}. Expected the same sequences and rows in both.`);
  }
  if (sequences > MAX_PARTS)
    throw new InputError(`${file} has ${sequences} sequences, above the limit of ${MAX_PARTS}.`);
  const all = views.flatMap((view, strip) => view.columns.map((column) => ({ ...column, strip })));
  const time = all.find(({ name }) => name === "time");
  const columns = all.filter((column) => column.name !== "time" || column === time);
  const named = views.find((view) => view.producer)?.producer;
  return Array.from({ length: sequences }, (_, sequence) => ({
    file,
    container: named ? `NumPy, ${named}` : "NumPy",
    rows,
    firstLine: sequence * given + 1,
    strips: views.map((view) => ({
      array: view.array,
      width: view.width,
      first: sequence * view.rows + (states.includes(view) ? shift : 0),
    })),
    columns,
    leftOut: surplus ? "starting-state" : shift ? "message-without-book" : undefined,
  }));
}
