import { shortened } from "../../common/words.js";
import { leftOut } from "./blocks.js";
import { type Content, html, type Markup, within } from "./markup.js";
import { colour, type Look, SYMBOLS } from "./palette.js";
import { drawPanel, type Panel } from "./panel.js";

/** Panel widths in pixels at which five, four, three or two fill a row of the page. */
const WIDTHS = { 5: 195, 4: 248, 3: 336, 2: 420 };
const FIGURE_BYTES = 250_000;

/** An entry of a legend. */
export interface Key {
  label: string;
  swatch: Markup;
}

export interface Figure {
  title: string;
  /** How to read it, in a line. */
  reading: string;
  /** What a saved file must say beyond the title, such as "simulated data". */
  context?: string | null;
  legend: Key[];
  across: keyof typeof WIDTHS;
  panels: Panel[];
}

function swatch(shape: Markup): Markup {
  return html`<svg class="key" viewBox="0 0 20 12" aria-hidden="true">${shape}</svg>`;
}

export const swatches = {
  series: ({ colour, symbol }: Look) =>
    swatch(html`<path d="M0,6H20" stroke="${colour}" stroke-width="1.5"/>
      <path transform="translate(10,6)" d="${SYMBOLS[symbol]}" fill="${colour}"/>`),
  point: ({ colour, symbol }: Look) =>
    swatch(html`<path transform="translate(10,6)" d="${SYMBOLS[symbol]}" fill="${colour}"/>`),
  area: (fill: string, opacity = 1) => swatch(html`<path d="M0,1H20V11H0z" fill="${fill}" fill-opacity="${opacity}"/>`),
  line: (stroke: string) => swatch(html`<path d="M0,6H20" stroke="${stroke}" stroke-width="2"/>`),
  dashed: swatch(html`<path d="M0,6H20" stroke="${colour("muted")}" stroke-width="1.2" stroke-dasharray="4,3"/>`),
  whisker: swatch(html`<path d="M0,6H20" stroke="${colour("ink")}"/>`),
  tick: swatch(html`<path d="M10,0V12" stroke="${colour("ink")}" stroke-width="2"/>`),
  ring: swatch(html`<circle cx="10" cy="6" r="5" fill="none" stroke="${colour("ink")}"/>`),
};

/** A titled chart with its legend and its button to save it; nothing where it has no panels. */
export function drawFigure({ title, reading, context, legend, across, panels }: Figure): Content {
  if (panels.length === 0) return null;
  const width = WIDTHS[across];
  const { drawn, left } = within(FIGURE_BYTES, panels, (panel) => drawPanel(panel, width));
  if (drawn.length === 0) return leftOut(1, "figure");
  return html`<figure data-title="${title}${context && ` (${context})`}">
    <figcaption>
      <h3>${title}</h3><button type="button" aria-label="Save as SVG: ${title}" hidden>Save as SVG</button>
      <p>${reading}</p>
    </figcaption>
    <div class="legend">${legend.map(({ label, swatch }) => html`<span>${swatch}${shortened(label, 80)}</span>`)}</div>
    <div class="panels" style="--width:${width}px">${drawn}</div>${leftOut(left, "panel")}
  </figure>`;
}
