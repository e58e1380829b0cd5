import { foldId } from "../markers.js";

const MISSING = /^(|nan|na|n\/a|#n\/a|<na>|nat|null|none)$/i;
export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const INFINITE = /^[+-]?inf(inity)?$/i;
const GROUPED_BY_COMMAS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const GROUPED_BY_POINTS = /^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$/;
const GROUPED_BY_SPACES = /^[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?$/;

/** Whether a file writes 1,5 for 1.5. Undefined where its first rows do not tell. */
export type DecimalComma = boolean | undefined;

export function isMissing(text: string): boolean {
  return MISSING.test(text);
}

/** The text of a cell without its padding and quotes. */
export function unquote(cell: string): string {
  const text = cell.trim();
  return text.length > 1 && text[0] === '"' && text.endsWith('"')
    ? text.slice(1, -1).replaceAll('""', '"').trim()
    : text;
}

/** The cells of one line. Where the delimiter is a space, a run of spaces is one delimiter. */
export function splitLine(line: string, delimiter: string): string[] {
  if (delimiter !== " " && !/[" \r\t]/.test(line)) return line.split(delimiter);
  const cells: string[] = [];
  let open = false;
  for (const part of delimiter === " " ? line.trim().split(/ +/) : line.split(delimiter)) {
    if (open) cells[cells.length - 1] += delimiter + part;
    else cells.push(part);
    if ((open || part.trimStart()[0] === '"') && part.split('"').length % 2 === 0) open = !open;
  }
  return cells.map(unquote);
}

/** What one cell shows of the decimal mark: 1,5 and 1.234,5 settle it, 1,234 does not. */
export function decimalCommaIn(text: string): DecimalComma {
  const commas = GROUPED_BY_COMMAS.test(text);
  const points = GROUPED_BY_POINTS.test(text);
  if (commas || points) return text.split(/[.,]/).length > 2 ? points : undefined;
  const mark = /^[+-]?[\d\s'’]*([.,])\d+(e[+-]?\d+)?$/i.exec(text)?.[1];
  return mark === undefined ? undefined : mark === ",";
}

/** The cell without currency signs and thousands separators, and with a point as its decimal mark. */
export function plainDigits(cell: string, decimalComma: DecimalComma): string {
  if (!decimalComma && DECIMAL.test(cell)) return cell;
  let text = cell.replace("\u2212", "-").replace(/^(-?)[$€£¥]\s?|\s?[$€£¥]$/, "$1");
  if (GROUPED_BY_SPACES.test(text)) text = text.replace(/[\s'’]/g, "");
  const comma = decimalComma ?? decimalCommaIn(text);
  if (comma) return (GROUPED_BY_POINTS.test(text) ? text.replaceAll(".", "") : text).replace(/^([+-]?\d*),/, "$1.");
  return comma === false && GROUPED_BY_COMMAS.test(text) ? text.replaceAll(",", "") : text;
}

/** A number as people and spreadsheets write it, NaN for a blank, or why the text is neither. */
export function parseNumber(cell: string, decimalComma: DecimalComma): number | string {
  if (isMissing(cell)) return Number.NaN;
  if (INFINITE.test(cell)) return Number.POSITIVE_INFINITY;
  const text = plainDigits(cell, decimalComma);
  if (DECIMAL.test(text)) return Number(text);
  if (!GROUPED_BY_COMMAS.test(text)) return "expected a number";
  return "its comma could mark decimals or thousands. Save the file with decimal points and without thousands separators";
}

export function isNumeric(text: string): boolean {
  return (
    DECIMAL.test(text) || (/\d/.test(text) && typeof parseNumber(text, decimalCommaIn(text) ?? false) === "number")
  );
}

/** An order id, with every digit of a long one. */
export function parseId(text: string, decimalComma: DecimalComma): number | string {
  const digits = /^(-?\d{1,70})(\.0*)?$/.exec(plainDigits(text, decimalComma))?.[1];
  return digits ? foldId(BigInt(digits)) : parseNumber(text, decimalComma);
}
