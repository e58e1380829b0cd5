import { printable, shortened } from "../../common/words.js";

/** HTML or SVG source. Any other value that goes into a page is text, and is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | null | undefined | false | readonly Content[];

const LONGEST_TEXT = 2000;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function source(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === null || content === undefined || content === false) return "";
  if (typeof content === "object") return content.map(source).join("");
  return printable(shortened(String(content), LONGEST_TEXT)).replace(/[&<>"]/g, (mark) => ENTITIES[mark]);
}

/** A template whose values are escaped. Line breaks in the template, with their indentation, are dropped. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, i) => part.replace(/\n\s*/g, "") + source(values[i])).join(""));
}

/** Draws items in order until `bytes` are spent, and counts those left. This is what bounds the size of a page. */
export function within<Item>(
  bytes: number,
  items: readonly Item[],
  draw: (item: Item, index: number) => Markup,
): { drawn: Markup[]; left: number } {
  const drawn: Markup[] = [];
  let spent = 0;
  for (const [index, item] of items.entries()) {
    const markup = draw(item, index);
    spent += Buffer.byteLength(markup.source);
    if (spent > bytes) break;
    drawn.push(markup);
  }
  return { drawn, left: items.length - drawn.length };
}
