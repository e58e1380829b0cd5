import {
  DELETION,
  EXECUTION,
  HIDDEN_EXECUTION,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  PARTIAL_CANCEL,
  type Sequence,
} from "../../market/sequence.js";
import type { Reading, ReadOptions } from "../dataset.js";
import { clearEmptyLevels } from "../markers.js";
import { type MessageColumns, toMessages } from "../messages.js";
import type { Heading, Plan } from "../table.js";
import { isNumeric } from "../text/cells.js";
import { decode, type Layout, type Rows, SIDES } from "./layout.js";
import { basePlan, findRoles, hasMessages, MESSAGE_ROLES } from "./roles.js";

/** The words that stand for LOBSTER's numbers, DeepMarket's first. */
const WORDS: Record<string, Record<string, number>> = {
  type: {
    ...{ limitorder: LIMIT_ORDER, ordercancelled: DELETION, orderexecuted: EXECUTION },
    ...{ limit: LIMIT_ORDER, add: LIMIT_ORDER, submission: LIMIT_ORDER, partialcancel: PARTIAL_CANCEL },
    ...{ cancel: DELETION, cancellation: DELETION, delete: DELETION, deletion: DELETION },
    ...{ execute: EXECUTION, execution: EXECUTION, trade: EXECUTION, hiddenexecution: HIDDEN_EXECUTION },
  },
  direction: { ...SIDES, true: 1, false: -1 },
};

function toPiece(batch: Rows, plan: Plan, reading: Reading): Sequence {
  const { file, rows, book, fields, lines, timeNs } = batch;
  const bookOrigin = { file, lines };
  clearEmptyLevels(book, plan.book.length, reading, bookOrigin);
  for (const role in WORDS) if (plan.fields[role]?.kind === "label") decode(batch, role, WORDS[role]);
  const messages = fields.type && toMessages(fields as MessageColumns, reading, bookOrigin);
  return { rows, levels: plan.book.length / LEVEL_WIDTH, book, timeNs, messages, bookOrigin, messageOrigin: undefined };
}

function formatOf({ names }: Heading, { book, fields }: Plan): string {
  if (book.length === 0) return "messages without books";
  if (names?.includes("BUY_SELL_FLAG")) return "DeepMarket";
  if (names?.includes("asks[0].price")) return "Tardis snapshots";
  return fields.type ? "messages and books" : "books";
}

/** One row a state: LOBSTER's two files, and any table of books with or without their messages. */
export function snapshots(heading: Heading, options: ReadOptions, holds?: "messages"): Layout | undefined {
  const roles = findRoles(heading, options, holds);
  if (!roles) return undefined;
  const plan = basePlan(heading, roles, options);
  if (!holds) plan.book = roles.book;
  for (const role of hasMessages(roles) ? MESSAGE_ROLES : []) {
    const column = roles[role] as number;
    const inWords = role in WORDS && !heading.sample.some((row) => isNumeric(row[column] ?? ""));
    plan.fields[role] = { column, kind: inWords ? "label" : role === "orderId" ? "id" : "number" };
  }
  return {
    format: formatOf(heading, plan),
    plan,
    async *toPieces(batches, reading) {
      for await (const batch of batches) yield toPiece(batch, plan, reading);
    },
  };
}
