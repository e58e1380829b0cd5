import * as Plot from "@observablehq/plot";
import { colour, type Look } from "./palette.js";
import { fitted, type Panel, tickLabel } from "./panel.js";
import { distanceScale } from "./scales.js";

const SIZE = 420;
const RIM = 126;
/** The radius of the largest distance. */
const HUB = 14;

export interface Web {
  spokes: string[];
  /** A value for each spoke. */
  floor: number[];
  series: { look: Look; values: number[] }[];
}

/** A spider chart of distances as in LOB-Bench: 0 lies on the rim, so a larger shape is a better one. */
export function spiderPanel(title: string, { spokes, floor, series }: Web): Panel {
  const options = distanceScale([Math.max(...floor), ...series.flatMap(({ values }) => values)]);
  const scale = Plot.scale({ x: { ...options, range: [RIM, HUB] } });
  const most = [...(scale.domain ?? [])][1];
  const rings = options.label ? (options.ticks as number[]) : [0, most / 2, most];
  const turn = (spoke: number): number => (spoke + 0.5) / spokes.length;
  const at = (radius: number, spoke: number): [number, number] => [
    radius * Math.sin(2 * Math.PI * turn(spoke)),
    radius * Math.cos(2 * Math.PI * turn(spoke)),
  ];
  const shape = (values: number[]): [number, number][] => values.map((value, spoke) => at(scale.apply(value), spoke));
  const ring = (value: number): [number, number][] => shape(spokes.map(() => value));
  const closed = (points: [number, number][]): [number, number][] => [...points, points[0]];
  const labels = (right: boolean): Plot.Markish => {
    const side = [...spokes.keys()].filter((spoke) => turn(spoke) <= 0.5 === right);
    return Plot.text(side, {
      x: (spoke) => at(RIM + 6, spoke)[0],
      y: (spoke) => at(RIM + 6, spoke)[1],
      text: (spoke) => fitted(spokes[spoke].replaceAll("_", " "), 160),
      rotate: (spoke) => 360 * turn(spoke) + (right ? -90 : 90),
      textAnchor: right ? "start" : "end",
      lineWidth: 8.2,
      fontSize: 10,
      fill: colour("ink"),
    });
  };
  const square = { domain: [-SIZE / 2, SIZE / 2], axis: null };
  return {
    title: options.label ? `${title}, ${options.label}` : title,
    height: SIZE,
    plot: {
      ...{ marginTop: 0, marginRight: 0, marginBottom: 0, marginLeft: 0, x: square, y: square },
      marks: [
        Plot.line([...closed(ring(0)), ...closed(shape(floor)).reverse()], { fill: colour("real"), fillOpacity: 0.3 }),
        Plot.line(
          spokes.flatMap((_, spoke) => [at(HUB, spoke), at(RIM, spoke), [Number.NaN, Number.NaN]]),
          { stroke: colour("rule"), strokeWidth: 0.7 },
        ),
        rings.map((value) => Plot.line(closed(ring(value)), { stroke: colour("rule"), strokeWidth: 1 })),
        series.map(({ look, values }) => [
          Plot.line(closed(shape(values)), { stroke: look.colour, strokeWidth: 1.5 }),
          Plot.dot(shape(values), { fill: look.colour, symbol: look.symbol, r: 2.4 }),
        ]),
        // Each number stands on a patch of paper, clear of the lines under it.
        [{ stroke: colour("paper"), strokeWidth: 3 }, { fill: colour("muted") }].map((paint) =>
          Plot.text(rings, {
            x: 0,
            y: (value) => at(scale.apply(value), 0)[1],
            text: tickLabel,
            fontSize: 10,
            ...paint,
          }),
        ),
        labels(true),
        labels(false),
      ],
    },
  };
}
