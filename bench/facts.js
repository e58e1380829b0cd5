// Time to record and judge both sides; with --rates, the pass rates on simulated processes that docs/facts.md lists.
import { compareFacts, judgeFacts } from "../dist/measures/facts/judge.js";
import { Random } from "../dist/stats/random.js";
import { PROCESSES, record, shortSequences, simulate } from "../test/measures/facts-processes.js";

const RUNS = 100;

function passRates(name, makeSide) {
  const passes = new Array(11).fill(null);
  for (let run = 0; run < RUNS; run++) {
    const judged = judgeFacts(
      makeSide(new Random(run, name)).map((sequence) => record(sequence)),
      run,
    );
    compareFacts(judged, judged).tests.forEach(({ real }, fact) => {
      if (real.verdict !== "undetermined") passes[fact] += real.verdict === "pass" ? 100 / RUNS : 0;
    });
  }
  console.log(`| ${name} | ${passes.map((rate) => rate ?? "–").join(" | ")} |`);
}

function time(name, sides) {
  const start = performance.now();
  const parts = sides.map((side) => side.map((sequence) => record(sequence, 16384)));
  const recorded = performance.now();
  compareFacts(...parts.map((side) => judgeFacts(side, 0)));
  const [recording, judging] = [recorded - start, performance.now() - recorded].map((ms) => ms.toFixed(0));
  console.log(`${name.padEnd(28)} record ${recording} ms, judge ${judging} ms`);
}

if (process.argv.includes("--rates")) {
  for (const [name, process] of Object.entries(PROCESSES)) passRates(name, (random) => [simulate(process, random)]);
  passRates("gaussian, drifting down", (random) => [simulate(PROCESSES.gaussian, random, { drift: -0.1 })]);
  passRates("gaussian, mostly still", (random) => [simulate(PROCESSES.gaussian, random, { scale: 0.17 })]);
  for (const name of ["gaussian", "student", "garch", "gjr"]) {
    passRates(`${name}, pooled`, (random) => shortSequences(PROCESSES[name], random, 147));
  }
  passRates("gaussian, pooled, unequal scales", (random) => shortSequences(PROCESSES.gaussian, random, 147, 0.5));
} else {
  const sides = (make) => [1, 2].map((seed) => make(new Random(seed)));
  time(
    "147 × 500 rows a side, cold",
    sides((random) => shortSequences(PROCESSES.garch, random, 147)),
  );
  time(
    "6,000 × 500 rows a side",
    sides((random) => shortSequences(PROCESSES.garch, random, 6000)),
  );
  time(
    "1 × 3,000,000 rows a side",
    sides((random) => [simulate(PROCESSES.garch, random, { bars: 3e5, rowsPerBar: 10 })]),
  );
}
