// What one distance cannot say: whether a model is unrealistic or lacks variety, and where.

import { figure, UNKNOWN, whole } from "../../common/words.js";
import { fidelityReading } from "../findings.js";
import { aside, stacked, table } from "../page/blocks.js";
import type { Section } from "../page/page.js";
import { type Cast, having, oneStockDay } from "./cast.js";

export function fidelitySection(cast: Cast): Section | null {
  const rows = having(cast, ({ lobId }) => lobId?.fidelity ?? null).map(({ label, part }) => [
    label,
    ...(["precision", "density", "coverage"] as const).map((key) =>
      stacked(figure(part.generated[key]), `real ${figure(part.real[key])}`),
    ),
    fidelityReading(part),
  ]);
  if (rows.length === 0) return null;
  const title = "Realism and variety";
  return {
    title,
    body: [
      oneStockDay(cast).notice,
      aside(
        "Precision and density fall when generated windows lie away from real ones. Coverage falls when real windows have no generated one nearby. Under each is what other real data scores.",
      ),
      table({ label: title, header: ["Model", "Precision", "Density", "Coverage", "Reading"], rows, holds: "words" }),
    ],
  };
}

export function furthestSection(cast: Cast): Section | null {
  const rows = having(cast, ({ lobId }) => lobId?.furthest ?? null).flatMap(({ label, part }) =>
    part.map(({ file, row, timesTypical }, place) => [
      place === 0 && label,
      file,
      whole(row),
      timesTypical === null ? UNKNOWN : `${figure(timesTypical)}×`,
    ]),
  );
  if (rows.length === 0) return null;
  const title = "Strangest windows";
  return {
    title,
    body: [
      oneStockDay(cast).notice,
      aside(
        "The 100-row windows that are furthest from anything real. The distance to the nearest real window is a multiple of the usual one between real windows.",
      ),
      table({ label: title, header: ["Model", "Sequence", "From row", "Distance"], rows, holds: "words" }),
    ],
  };
}
