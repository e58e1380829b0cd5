import { counted, shortened } from "../common/words.js";
import type { Result } from "../result/result.js";
import { renderPage } from "./page/page.js";
import { castOf } from "./sections/cast.js";
import { driftSection } from "./sections/drift.js";
import { factSection } from "./sections/facts.js";
import { conditionalSection, histogramSection } from "./sections/histograms.js";
import { impactSection } from "./sections/impact.js";
import { fidelitySection, furthestSection } from "./sections/neighbours.js";
import { discriminatorSection, embeddingSection, trendSection } from "./sections/networks.js";
import { notesSection, validitySection, verdictSection } from "./sections/overview.js";
import { leaderboardSection } from "./sections/ranking.js";
import { scoreSection } from "./sections/scores.js";
import { SIMULATED } from "./verdict.js";

/** What it takes to get the same numbers again. */
function provenance({ settings, models }: Result): string {
  const lobId = models.find((model) => model.lobId)?.lobId;
  return [
    `lobscore ${settings.version}`,
    `${settings.protocol} protocol`,
    `seed ${settings.seed}`,
    counted(settings.resamples, "resample"),
    settings.levels > 0 && counted(settings.levels, "level"),
    settings.tick !== null && `tick ${settings.tick}`,
    settings.binWidth !== 1 && `bin width × ${settings.binWidth}`,
    lobId?.hash && `network ${lobId.network} (SHA-256 ${lobId.hash.slice(0, 12)}…)`,
    settings.runtime && `${settings.runtime} runtime`,
    (settings.device ?? "cpu") !== "cpu" && `device ${settings.device}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The report of a comparison. `models` names those that the figures draw. */
export function renderHtml(result: Result, models?: readonly string[]): string {
  const cast = castOf(result, models);
  const { models: all, real } = result;
  const generated = all.length === 1 ? shortened(all[0].name, 40) : counted(all.length, "model");
  return renderPage({
    title: `${generated} against ${real.name === "real" ? "the real data" : shortened(real.name, 40)}`,
    banner: result.settings.simulated ? SIMULATED : null,
    sections: [
      verdictSection(cast),
      leaderboardSection(cast),
      validitySection(result),
      notesSection(result),
      histogramSection(cast),
      scoreSection(cast),
      conditionalSection(cast),
      driftSection(cast),
      impactSection(cast),
      factSection(cast),
      embeddingSection(cast),
      fidelitySection(cast),
      furthestSection(cast),
      discriminatorSection(cast),
      trendSection(cast),
    ],
    footer: provenance(result),
  });
}
