// The parts of a page that are not charts.
import { counted } from "../../common/words.js";
import { type Content, html, type Markup, within } from "./markup.js";

const LIST_BYTES = 30_000;
const TABLE_BYTES = 150_000;
const TABS_BYTES = 700_000;

export function leftOut(count: number, noun: string): Content {
  return (
    count > 0 &&
    html`<p class="aside">Left out to keep this file small: ${counted(count, `more ${noun}`)}. The JSON result has all.</p>`
  );
}

export function aside(text: Content): Markup {
  return html`<p class="aside">${text}</p>`;
}

export function list(items: readonly Content[]): Content {
  const { drawn, left } = within(LIST_BYTES, items, (item) => html`<li>${item}</li>`);
  return items.length > 0 && html`<ul>${drawn}</ul>${leftOut(left, "item")}`;
}

export function disclosure(summary: string, content: Content): Markup {
  return html`<details><summary>${summary}</summary>${content}</details>`;
}

/** A cell's main line, with smaller lines under it. */
export function stacked(main: Content, ...under: Content[]): Markup {
  return html`${main}${under.map((line) => (line ? html`<small>${line}</small>` : null))}`;
}

export interface TableSpec {
  /** For screen readers. */
  label: string;
  header: Content[];
  /** The first cell of a row is its heading. */
  rows: Content[][];
  /** Numbers stand right and do not wrap; words stand left and do. */
  holds: "numbers" | "words";
}

/** A table that scrolls sideways, by keyboard too, where the screen is too narrow. */
export function table({ label, header, rows, holds }: TableSpec): Markup {
  const { drawn, left } = within(TABLE_BYTES, rows, ([first, ...cells]) => {
    return html`<tr><th scope="row">${first}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  });
  return html`<div class="scroll" role="region" tabindex="0" aria-label="${label}"><table class="${holds}">
    <thead><tr>${header.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead><tbody>${drawn}</tbody>
    </table></div>${leftOut(left, "row")}`;
}

/** One of several views at a time. They are radio buttons, so the arrow keys switch them and no script is needed. */
export function tabs(id: string, label: string, views: { label: Content; draw: () => Content }[]): Content {
  if (views.length < 2) return views[0]?.draw();
  const { drawn, left } = within(TABS_BYTES, views, (view, i) => {
    return html`<label><input type="radio" name="${id}"${i === 0 && html` checked`}>${view.label}</label>
      <div class="view">${view.draw()}</div>`;
  });
  return html`<div class="tabs" role="group" aria-label="${label}">${drawn}</div>${leftOut(left, "view")}`;
}
