import { errorAt, quote } from "../errors.js";
import { MAX_COLUMNS } from "../limits.js";
import { type Block, LF } from "./blocks.js";
import { type DecimalComma, decimalCommaIn, isNumeric, splitLine } from "./cells.js";

/** A book has at least four columns. */
const MIN_COLUMNS = 4;
const MAX_TITLE_LINES = 100;
/** The header may have units or types below it. */
const HEADER_LINES = 3;
const SAMPLE_CELL_CHARACTERS = 100;
const SAMPLE_ROWS = 3;
const DECIMAL_MARK_ROWS = 200;
/** The comma comes late, because it may be the decimal mark of a file delimited otherwise. */
const DELIMITERS = ["\t", ";", "|", ",", " "];

/** Empty rows, as spreadsheets save them too, and comments. `#DIV/0!` is no comment. */
export const BLANK_LINE = /^(?:[\s,;|"]*$|\s*"?#(?:\s|$))/;

export const UNCLOSED_QUOTE = "a quote opens and is not closed on this line. A cell may not hold a line break.";

export interface Dialect {
  file: string;
  delimiter: string;
  decimalComma: DecimalComma;
  /** The cells that every row must have. More are allowed if they are blank. */
  columns: number;
  names?: string[];
}

export interface Opening {
  dialect: Dialect;
  sample: string[][];
  /** The first block from its first row of data on. */
  data: Block;
  titleLines: number;
}

interface Line {
  text: string;
  start: number;
  number: number;
}

function* linesOf({ bytes, firstLine }: Block): Generator<Line> {
  const bom = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  for (let start = bom ? 3 : 0, number = firstLine; start < bytes.length; number++) {
    const end = bytes.indexOf(LF, start);
    yield { text: bytes.toString("utf8", start, end), start, number };
    start = end + 1;
  }
}

/** pandas names columns 0, 1, 2 and so on when they have no names. */
function isCountingHeader(cells: string[]): boolean {
  const numbered = cells.filter((cell, column) => cell !== "" && (column > 0 || isNumeric(cell)));
  return numbered.length >= MIN_COLUMNS && numbered.every((cell, column) => cell === String(column));
}

function isData(cells: string[], delimiter: string): boolean {
  const filled = cells.filter(Boolean).length;
  const needed = Math.max(2, filled * (delimiter === " " ? 0.7 : 0.25));
  let numbers = 0;
  return cells.length >= MIN_COLUMNS && cells.some((cell) => isNumeric(cell) && ++numbers >= needed);
}

function withoutTrailingBlanks(cells: string[]): string[] {
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

/** A line names the columns if it gives most of them a name of their own, which a title or a row of units does not. */
function namesIn({ text }: Line, delimiter: string, first: string[]): string[] | undefined {
  const cells = splitLine(text.replace(/^#\s*/, ""), delimiter);
  const width = withoutTrailingBlanks(first).length;
  const names = cells.slice(0, Math.max(width, withoutTrailingBlanks(cells).length));
  if (new Set(names.filter(Boolean)).size < Math.max(MIN_COLUMNS, width / 2)) return undefined;
  // R leaves out the name of its column of row names.
  return names.length === width - 1 && /^\d+$/.test(first[0]) && text[0] === '"' ? ["", ...names] : names;
}

const isShort = (cell: string): boolean => cell.length <= SAMPLE_CELL_CHARACTERS;

function sampleOf(cells: string[], columns: number): string[] {
  if (cells.length === columns && cells.every(isShort)) return cells;
  return Array.from({ length: columns }, (_, column) => cells[column]?.slice(0, SAMPLE_CELL_CHARACTERS) ?? "");
}

function readOpening(block: Block, file: string, above: Line[], rows: Line[], delimiter: string): Opening {
  const cells = rows.map(({ text }) => splitLine(text, delimiter));
  const [{ start, number }] = rows;
  const lines = above.filter(({ text }) => !BLANK_LINE.test(text));
  const broken = lines.find(({ text }) => text.split('"').length % 2 === 0);
  if (broken) throw errorAt(file, broken.number, UNCLOSED_QUOTE);
  // NumPy writes the header as a comment.
  const header = (lines.length > 0 ? lines.slice(-HEADER_LINES) : above.slice(-1)).findLast((line) =>
    namesIn(line, delimiter, cells[0]),
  );
  const names = header && namesIn(header, delimiter, cells[0]);
  const titles = lines.filter((line) => line !== header);
  // Without a header, one blank cell at the end of each row is a trailing delimiter rather than an empty level.
  const blanks = cells[0].length - withoutTrailingBlanks(cells[0]).length;
  const columns = names?.length ?? cells[0].length - (blanks % 2);
  if (columns > MAX_COLUMNS) throw errorAt(file, number, `${columns} columns, above the limit of ${MAX_COLUMNS}.`);
  const stray = titles.find(({ text }) => splitLine(text, delimiter).filter(Boolean).every(isNumeric));
  if (stray) throw errorAt(file, stray.number, `found ${quote(stray.text)}, expected ${columns} columns.`);
  const plain = delimiter === "," && !rows.some(({ text }) => text.includes('"'));
  const marks = plain ? [] : cells.flat().map(decimalCommaIn);
  const commas = marks.filter((mark) => mark === true).length;
  const points = marks.filter((mark) => mark === false).length;
  const decimalComma = commas > points || (points > 0 || delimiter === "," ? false : undefined);
  const { bytes, firstLine, end, lineEnd } = block;
  return {
    dialect: { file, delimiter, decimalComma, columns, names },
    sample: cells.slice(0, SAMPLE_ROWS).map((row) => sampleOf(row, columns)),
    data: { bytes: bytes.subarray(start), firstLine: number, lines: block.lines - (number - firstLine), end, lineEnd },
    titleLines: titles.length,
  };
}

/** Finds the delimiter, the header and the first row of data. Undefined where the block holds no table. */
export function findOpening(block: Block, file: string): Opening | undefined {
  const above: Line[] = [];
  const rows: Line[] = [];
  let delimiter: string | undefined;
  let wanted = SAMPLE_ROWS;
  for (const line of linesOf(block)) {
    const { text } = line;
    if (BLANK_LINE.test(text)) {
      if (!delimiter && /^#/.test(text) && above.length < MAX_TITLE_LINES) above.push(line);
      continue;
    }
    delimiter ??= DELIMITERS.find((candidate) => {
      if (!text.includes(candidate)) return false;
      const cells = splitLine(text, candidate);
      return isData(cells, candidate) && !isCountingHeader(cells);
    });
    if (!delimiter) {
      if (above.push(line) > MAX_TITLE_LINES) return undefined;
      continue;
    }
    if (delimiter !== "," || text.includes('"')) wanted = DECIMAL_MARK_ROWS;
    if (rows.push(line) >= wanted) break;
  }
  return delimiter ? readOpening(block, file, above, rows, delimiter) : undefined;
}
