import { LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import type { Reading, ReadOptions } from "../dataset.js";
import { clearEmptyLevels } from "../markers.js";
import { type MessageColumns, toMessages } from "../messages.js";
import type { Heading, Plan } from "../table.js";
import type { Layout, Rows } from "./layout.js";
import { findRoles, hasMessages, MESSAGE_ROLES, timePlan } from "./roles.js";

function toPiece({ file, rows, book, fields, lines, timeNs }: Rows, width: number, reading: Reading): Sequence {
  const bookOrigin = { file, lines };
  clearEmptyLevels(book, width, reading, bookOrigin);
  const messages = fields.type && toMessages(fields as MessageColumns, reading, bookOrigin);
  return { rows, levels: width / LEVEL_WIDTH, book, timeNs, messages, bookOrigin };
}

/** One row a state: LOBSTER's two files, and any table of books with or without their messages. */
export function snapshots(heading: Heading, options: ReadOptions, holds?: "messages"): Layout | undefined {
  const roles = findRoles(heading, options, holds);
  if (!roles) return undefined;
  const plan: Plan = { book: holds ? [] : roles.book, fields: {} };
  if (roles.time !== undefined) plan.time = timePlan(heading, roles.time, options);
  for (const role of hasMessages(roles) ? MESSAGE_ROLES : []) {
    plan.fields[role] = { column: roles[role] as number, kind: role === "orderId" ? "id" : "number" };
  }
  return {
    format: plan.book.length === 0 ? "LOBSTER messages" : heading.names ? "table of books" : "LOBSTER books",
    plan,
    async *toPieces(batches, reading) {
      for await (const batch of batches) yield toPiece(batch, plan.book.length, reading);
    },
  };
}
