import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { printable, shortened } from "../../common/words.js";
import { html, Markup } from "./markup.js";
import { colour, FONT } from "./palette.js";

/** One plot with its title. A figure holds one or more, which flow to fit the screen. */
export interface Panel {
  title: string;
  /** A smaller line under the title. */
  note?: string;
  /** Of the plot, in pixels. */
  height: number;
  plot: Plot.PlotOptions;
}

const { document } = parseHTML("<!doctype html><html></html>");

/** The mean width of a character at the plots' font size, in pixels. */
const CHARACTER = 5.9;

/** Capitals, of which tickers and model names are made, are a third wider than the mean, and CJK twice as wide. */
export function textWidth(text: string): number {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return CHARACTER * (text.length + count(/\p{Lu}/gu) / 3 + count(/[\u2e80-\ud7ff]/g));
}

/** A user's text for a place in a plot that is `pixels` wide. */
export function fitted(text: string, pixels: number): string {
  return shortened(printable(text), Math.floor(pixels / CHARACTER));
}

/** Short, and free of the noise of floating point: 0.25, 1.5k, 2M. */
export function tickLabel(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(3)).toExponential().replace("e+", "e");
  const [unit, suffix] = size >= 1e9 ? [1e9, "G"] : size >= 1e6 ? [1e6, "M"] : size >= 1e3 ? [1e3, "k"] : [1, ""];
  return `${Number((value / unit).toPrecision(6))}${suffix}`.replace("-", "−");
}

/** Plot's markup with coordinates cut to a tenth of a pixel, without its labels, and with an id that is the same each time. */
function compact(svg: Element, id: string): Markup {
  svg.querySelector("style")?.remove();
  const tidy = (tag: string): string =>
    tag
      .replace(/ aria-\w+="[^"]*"/g, "")
      .replace(/(\d\.\d)\d+(?![\de]|em)/g, (all, kept) => (all.length > 4 ? kept : all))
      .replace(/plot-clip-\d+/g, id)
      .replaceAll("currentColor", colour("muted"));
  return new Markup(svg.innerHTML.replace(/<[^>]+>/g, tidy));
}

export function drawPanel({ title, note, height, plot }: Panel, width: number): Markup {
  const axis = {
    tickSize: 0,
    tickPadding: 5,
    tickFormat: tickLabel,
    labelArrow: "none",
    labelAnchor: "center",
    label: null,
  } as const;
  const svg = Plot.plot({
    document,
    width,
    height,
    marginTop: 8,
    marginRight: 12,
    marginBottom: plot.x?.label ? 34 : 20,
    marginLeft: plot.y?.label ? 48 : 34,
    ...plot,
    x: { ...axis, ticks: Math.round(width / 70), ...plot.x },
    y: { ...axis, ticks: Math.round(height / 45), ...plot.y },
  });
  const top = note === undefined ? 18 : 33;
  return html`<svg viewBox="0 0 ${width} ${top + height}" role="img" aria-label="${title}${note && `: ${note}`}">
    <g font-family="${FONT}" font-size="11" fill="${colour("muted")}">
    <text y="12" font-size="12" font-weight="bold" fill="${colour("ink")}">${fitted(title, width * 0.88)}</text>
    ${note && html`<text y="27">${fitted(note, width * 1.1)}</text>`}
    <g transform="translate(0,${top})" text-anchor="middle">${compact(svg, `clip-${title.replace(/\W/g, "")}`)}</g>
    </g></svg>`;
}
