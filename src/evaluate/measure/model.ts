import { TRAITS } from "../../market/validity.js";
import { COPY_SHARE, type Traces } from "../../measures/copies/check.js";
import type { FactsJudgement } from "../../measures/facts/judge.js";
import { CLASSES } from "../../measures/impact/recorder.js";
import { RULES } from "../../measures/protocols.js";
import type { DataSummary } from "../../result/result.js";
import type { Plan } from "../../stats/resampling/plan.js";
import { selectAll } from "./layout.js";
import { measureLobId } from "./lob-id.js";
import type { Measurement, Pairing, Side } from "./pairing.js";
import { measureConditionals, measureScores, whoLacks } from "./scores.js";

/** Blocks shorter than the 100-row memory of the order-flow scores cannot be independent. */
const SHORTEST_SOUND_BLOCK = 100;

/** `normal` names the traits, such as fractional sizes, that are the market's own and so no problem. */
export function summariseData(
  { profile, layout }: Side,
  levels: number,
  normal: readonly string[] = TRAITS,
): DataSummary {
  const rows = profile.sequences.reduce((total, sequence) => total + sequence.rows, 0);
  return {
    name: profile.name,
    rows,
    sequences: profile.sequences.length,
    levels,
    blocks: layout.blocks.length,
    blockRows: Math.round(rows / layout.blocks.length),
    problems: profile.problems.filter(({ kind }) => !normal.includes(kind)),
    ignored: profile.ignored,
  };
}

/** The sequences whose prompt the other side lacks, where both sides name prompts. */
function unmatched({ real, generated }: Pairing): string[] {
  const lone = (own: Side, other: Side): string[] => {
    const prompts = new Set(other.profile.sequences.flatMap(({ prompt }) => prompt ?? []));
    return own.profile.sequences
      .filter(({ prompt }) => prompt === undefined || !prompts.has(prompt))
      .map(({ name }) => name);
  };
  const paired = [real, generated].every(({ profile }) => profile.sequences.some(({ prompt }) => prompt !== undefined));
  return paired ? [...lone(generated, real), ...lone(real, generated)] : [];
}

function whyOptimistic({ real, generated }: Pairing, correlated: boolean): string | null {
  const short = ({ layout }: Side): boolean =>
    layout.continuing.some((block) => layout.blocks[block].size < SHORTEST_SOUND_BLOCK);
  if (short(real) || short(generated)) return "there is too little data for 20 independent blocks";
  return correlated ? "a long sequence was cut into blocks, and neighbouring blocks are still correlated" : null;
}

async function measureImpact(pairing: Pairing, plan: Plan): Promise<Pick<Measurement, "impact" | "skipped">> {
  const { job, real, generated } = pairing;
  if (!pairing.recipe.impact) return { impact: null, skipped: [] };
  const lack = whoLacks(pairing, ({ profile }) =>
    profile.sequences.some((s) => s.hasMessages) ? undefined : "messages",
  );
  const request = { real: real.profile.impact, generated: generated.profile.impact, plan, rules: RULES[job.protocol] };
  const impact = lack ? undefined : await job.runner.run("impact", request);
  const why = "no such event changes the best quotes on both sides";
  if (!impact) return { impact: null, skipped: [{ what: "impact", why: lack ?? why }] };
  const missing = CLASSES.filter((name) => impact.curves[name].distance === null);
  return { impact, skipped: missing.map((name) => ({ what: `impact ${name}`, why })) };
}

async function measureFacts(
  { job, generated }: Pairing,
  real?: Promise<FactsJudgement>,
): Promise<Measurement["facts"]> {
  if (!real) return null;
  const own = job.runner.run("facts", { parts: generated.profile.facts, seed: job.seed });
  const [{ compareFacts }, ...sides] = await Promise.all([import("../../measures/facts/judge.js"), real, own]);
  return compareFacts(...sides);
}

/** What the models of one comparison have in common. */
export interface Shared {
  scores: string[];
  windows: number;
  training?: Traces;
  realFacts?: Promise<FactsJudgement>;
}

/** Every measure that needs only the two profiles. */
export async function measureModel(pairing: Pairing, levels: number, shared: Shared): Promise<Measurement> {
  const { job, real, generated } = pairing;
  const whole = selectAll(real.layout, generated.layout, pairing.plan);
  // The longest tasks go first, so that the threads finish together.
  const [lobId, facts, conditional, scores, impact, share] = await Promise.all([
    measureLobId(pairing, shared.windows),
    measureFacts(pairing, shared.realFacts),
    measureConditionals(pairing, whole),
    measureScores(pairing, shared.scores, whole),
    measureImpact(pairing, whole.plan),
    job.runner.run("copies", {
      sources: [real.profile.traces, ...(shared.training ? [shared.training] : [])],
      generated: generated.profile.traces,
      lengths: generated.profile.sequences.map(({ rows }) => rows),
    }),
  ]);
  const copied = share !== null && share >= COPY_SHARE;
  const realTraits = TRAITS.filter((trait) => real.profile.problems.some(({ kind }) => kind === trait));
  return {
    ...summariseData(generated, levels, realTraits),
    copiedShare: share,
    copied,
    oracle: job.options.oracles?.includes(generated.profile.name) ?? false,
    optimistic: whyOptimistic(pairing, scores.correlated),
    unmatched: unmatched(pairing),
    skipped: [scores, conditional, impact, lobId].flatMap(({ skipped }) => skipped),
    scores: scores.scores,
    conditional: conditional.conditional,
    horizon: scores.horizon,
    impact: impact.impact,
    facts,
    lobId: lobId.lobId && { ...lobId.lobId, copied },
    discriminator: null,
    trend: null,
    runs: pairing.runs.map((run, index) => ({
      ...run,
      rollouts: generated.profile.sequences.filter(({ rows }) => rows > run.from).length,
      mind: lobId.runs[index] ?? null,
    })),
  };
}
