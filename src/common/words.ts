// Numbers and names as every view prints them.

/** What stands for a value that cannot be known. */
export const UNKNOWN = "–";

/** Control characters, line separators and the marks that reverse the direction of text. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff]/gu;

/** The text on one line, with whatever a terminal would obey spelt out, as in `\u001b`. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** With thousands separated. Intl would do the same, but takes 20 ms to start. */
export function whole(value: number): string {
  return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Three significant digits, and all the digits before the point. */
export function figure(value: number | null | undefined): string {
  if (value === null || value === undefined) return UNKNOWN;
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e9) return value.toExponential(1);
  if (size >= 99.95) return whole(value);
  return size < 0.01 ? value.toPrecision(2) : value.toFixed(size < 0.9995 ? 3 : size < 9.995 ? 2 : 1);
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

/** "1 row", "1,200 rows". */
export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** What a problem's description counts: all before the first word that says more of it. */
const COUNTED_NOUNS = /^.*?(?= (?:with|without|of|in|that|where|whose|above|outside|before|flagged) )/;

/** "13 rows with an empty ask side", "1 order or cancel with …". Results store descriptions in the plural. */
export function problemPhrase({ count, description }: { count: number; description: string }): string {
  if (count !== 1) return `${whole(count)} ${description}`;
  const singular = description.replace(COUNTED_NOUNS, (nouns) => nouns.replace(/s\b/g, "").replace(" and ", " or "));
  return `1 ${singular.replace(" that cross ", " that crosses ").replace(" their ", " its ")}`;
}

/** "a", "a and b", "a, b and c"; past `most` items, "a, b and 7 more". */
export function listed(items: readonly string[], most = Number.POSITIVE_INFINITY): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${whole(items.length - most + 1)} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** At most `length` characters. The middle goes, since names of runs tend to differ at their ends. */
export function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const characters = [...text];
  if (characters.length <= length) return text;
  const head = Math.ceil((length - 1) / 2);
  return `${characters.slice(0, head).join("")}…${characters.slice(head + 1 - length).join("")}`;
}
