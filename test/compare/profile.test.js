import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readProfile, writeProfile } from "../../dist/evaluate/stored/file.js";
import { compare, convert, embed, fit, profile } from "../../dist/index.js";
import { market } from "../support/books.js";
import { assertClose, lobscore, ROOT, scratch } from "../support/harness.js";

const folder = scratch();
const at = (name) => join(folder, name);
const OPTIONS = { threads: 1, resamples: 99 };
const QUICK = { ...OPTIONS, only: ["scores"] };
const [real, generated] = [market(1, { sequences: 44, rows: 600 }), market(2, { variant: "better" })];
await convert(real, { out: at("real") });
await convert(generated, { out: at("model") });
await profile(at("real"), { ...OPTIONS, out: at("real.profile") });
const plain = await compare(at("real"), at("model"), OPTIONS);

test("a profile stands in for the real data, the generated data or both, with the same result", async () => {
  await profile(at("model"), { ...OPTIONS, out: at("model.profile"), reference: at("real.profile") });
  assert.deepEqual(await compare(at("real.profile"), at("model"), OPTIONS), plain);
  assert.deepEqual(await compare(at("real.profile"), at("model.profile"), OPTIONS), plain);
  assert.deepEqual(
    await compare(at("real"), at("model.profile"), QUICK),
    await compare(at("real"), at("model"), QUICK),
  );
});

test("NAME=PATH names data in a profile, and a profile in a result", async () => {
  const { name } = await profile(`early=${at("model")}`, { ...QUICK, out: at("a=b") });
  const result = await compare(at("a=b"), [`late=${at("a=b")}`], QUICK);
  assert.deepEqual([name, result.real.name, result.models[0].name], ["early", "early", "late"]);
});

test("numbered parts merge, in any order, into the whole; a missing or repeated one is an error", async () => {
  const parts = [3, 1, 2].map((part) => at(`part ${part}`));
  for (const part of [1, 2, 3]) await profile(at("real"), { ...OPTIONS, out: at(`part ${part}`), part: [part, 3] });
  await assert.rejects(profile(parts.slice(1), { out: at("merged") }), /Part 3 of 3 is missing/);
  await assert.rejects(profile([...parts, parts[0]], { out: at("merged") }), /both hold part 3/);
  await assert.rejects(compare(parts[0], at("model"), QUICK), /lacks part 1, 2 of 3/);
  assert.equal(lobscore(["profile", ...parts, "--out", at("merged")]).status, 0);
  assert.deepEqual(await compare(at("merged"), at("model"), OPTIONS), plain);
});

test("halves made apart merge into the whole, given one reference", async () => {
  for (const [name, half] of Object.entries({ early: real.slice(0, 22), late: real.slice(22) })) {
    await profile(half, { ...OPTIONS, out: at(name), reference: at("real.profile") });
  }
  await profile([at("early"), at("late")], { out: at("halves") });
  const { lobId, summary } = (await compare(at("halves"), at("model"), { ...OPTIONS, only: ["scores", "lob-id"] }))
    .models[0];
  assert.deepEqual([lobId.windows, summary], [plain.models[0].lobId.windows, plain.models[0].summary]);
  // Each half was short enough for overlapping windows, which share their arithmetic and so round differently.
  for (const [key, value] of Object.entries(plain.models[0].lobId.mind))
    assertClose(lobId.mind[key], value, 1e-4 * value, key);
});

test("another protocol, network, normalisation, depth, clock or choice of measures is refused with the reason", async () => {
  const refused = (options, reason) =>
    assert.rejects(compare(at("real.profile"), at("model"), { ...OPTIONS, ...options }), reason);
  await refused({ protocol: "published" }, /under the robust protocol/);
  await refused({ embedding: join(ROOT, "networks/deeplob-published-1.safetensors") }, /with the network/);
  await refused({ depth: 5 }, /--depth 5/);
  await refused({ clock: 1 }, /without --clock/);
  await refused({ conditional: ["ofi | spread"] }, /without ofi \| spread/);
  await profile(market(3, { variant: "worse", sequences: 2 }), { ...OPTIONS, out: at("alone") });
  await assert.rejects(compare(at("real.profile"), at("alone"), OPTIONS), /another normalisation/);
  await profile(real, { ...QUICK, out: at("own"), customScores: { mine: () => 1 } });
  await assert.rejects(
    compare(at("own"), generated, { ...QUICK, customScores: { mine: () => 2 } }),
    /other code for the score mine/,
  );
});

test("a profile records its device, and one from another device is used with a note", async () => {
  const stored = await readProfile(at("real.profile"));
  assert.deepEqual(stored.devices, ["cpu"]);
  await writeProfile(at("gpu.profile"), { ...stored, devices: ["cuda"] });
  const { notes } = await compare(at("gpu.profile"), generated.slice(0, 2), { ...OPTIONS, only: ["lob-id"] });
  assert.match(notes.join(), /gpu.profile was embedded on cuda, and this run is on cpu/);
});

test("a price scale that a model's profile was not made with is refused", async () => {
  await assert.rejects(
    compare(at("real"), at("real.profile"), { ...QUICK, priceScale: 100 }),
    /multiplied by 1, not 100/,
  );
});

test("not even --force writes over the data being read", async () => {
  const [data, text] = [at("books.npy"), "101,5,100,7\n"];
  writeFileSync(data, text);
  const options = { out: data, force: true };
  for (const write of [() => profile(data, options), () => embed(data, options), () => fit("zi", data, options)])
    await assert.rejects(write, /is the data to be read/);
  assert.equal(readFileSync(data, "utf8"), text);
  await assert.rejects(profile(data, { out: join(data, "x") }), /there is no folder/);
});

test("what needs rows is listed as skipped", async () => {
  const { models } = await compare(at("real.profile"), at("model"), { ...OPTIONS, only: ["trend"], baselines: true });
  assert.deepEqual(
    models[0].skipped.map(({ what }) => what),
    ["trend", "baselines"],
  );
});

test("changed data makes a profile stale, but touched or absent data does not", async () => {
  mkdirSync(at("day"));
  const file = join(at("day"), "a.csv");
  writeFileSync(file, "101,5,100,7\n102,5,100,7\n");
  await profile(at("day"), { ...QUICK, out: at("day.profile") });
  const run = () => compare(at("day.profile"), { books: [[101, 5, 100, 7]] }, QUICK);
  utimesSync(file, 1, 1);
  await run();
  writeFileSync(join(at("day"), "b.csv"), "101,5,100,7\n");
  await assert.rejects(run(), /b.csv has been added/);
  rmSync(join(at("day"), "b.csv"));
  writeFileSync(file, "101,5,100,7\n103,5,100,7\n");
  await assert.rejects(run(), /a.csv has changed/);
  renameSync(at("day"), at("elsewhere"));
  assert.equal((await run()).real.rows, 2);
});

test("a damaged, cut or newer file is refused, and no file is replaced unasked", async () => {
  const bytes = readFileSync(at("real.profile"));
  const refused = (content, reason) => {
    writeFileSync(at("bad"), content);
    return assert.rejects(compare(at("bad"), at("model"), QUICK), reason);
  };
  for (const length of [22, 40, bytes.length - 1]) await refused(bytes.subarray(0, length), /damaged or cut short/);
  await refused(Buffer.from(bytes).fill(7, 9000, 9008), /damaged/);
  await refused(Buffer.from(bytes).fill(2, 20, 21), /format 2, from a newer lobscore/);
  appendFileSync(at("mine"), "notes");
  await assert.rejects(profile(real, { out: at("mine") }), /exists/);
});
