import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { compareEmbeddings, embed } from "../../dist/api/embed.js";
import { compare, profile } from "../../dist/index.js";
import { instantiate } from "../../dist/nn/runtime.js";
import { altered, mapPrices, market } from "../support/books.js";
import { assertClose, scratch } from "../support/harness.js";
import { blocksOf, needsPandas, python, readFloats, saveBooks, shell } from "./support.js";

process.chdir(scratch());
const ONE = { threads: 1, force: true };
const real = market(1, { sequences: 3, rows: 300 });
const model = market(2, { sequences: 3, rows: 300, variant: "worse" });
const embeddingsIn = (path) => readFloats(path, 128);
const aboutOf = (name) => JSON.parse(readFileSync(`${name}.windows.json`, "utf8"));

test("exported embeddings give the MIND and FID of their books", async () => {
  // At this size the comparison's windows overlap.
  await embed(real, { ...ONE, stride: 10, out: "a.npy" });
  await embed(model, { ...ONE, stride: 10, out: "b.npy", reference: real });
  const [own] = (await compareEmbeddings("a.npy", "b.npy", { threads: 1, fidIntervals: false })).models;
  const [plain] = (await compare(real, model, { threads: 1, only: ["lob-id"] })).models;
  const figures = ({ lobId }) => [lobId.windows, lobId.mind.value];
  assert.deepEqual(figures(own), figures(plain));
  assertClose(own.lobId.fid.value / plain.lobId.fid.value, 1, 1e-6, "FID");
  assert.equal(own.lobId.windows, 63);
});

test("the index names each window's sequence and row, and a profile or another unit changes nothing", async () => {
  const [first, second] = real;
  const uneven = [
    first,
    { books: second.book.slice(0, 40 * 99), levels: 10 },
    { books: second.book, levels: 10, name: "last" },
  ];
  const { windows, notes } = await embed(uneven, { ...ONE, out: "c.npy", reference: real, stride: 150 });
  const { sequence, row, file } = aboutOf("c").windows;
  assert.deepEqual([windows, sequence, row, file[3]], [4, [0, 0, 2, 2], [1, 151, 1, 151], "last"]);
  assert.match(notes.join(), /no window: 1 of/);
  const overlapping = embeddingsIn("a.npy").subarray(36 * 96);
  const last = embeddingsIn("c.npy").subarray(3 * 96);
  for (const [i, value] of last.entries()) assertClose(value, overlapping[i], 1e-4);

  await profile(real, { threads: 1, out: "real.profile" });
  const inDollars = altered(model, (own) => mapPrices(own, (price) => price / 1e4));
  await embed(inDollars, { ...ONE, stride: 10, out: "d.npy", reference: "real.profile" });
  assert.deepEqual(embeddingsIn("d.npy"), embeddingsIn("b.npy"));
});

test("what would give a wrong or an empty export is refused, and nothing is replaced unasked", async () => {
  await assert.rejects(embed(real, { out: "a.npy" }), /exists/);
  await assert.rejects(embed(real, {}), /--out or --onnx/);
  const refused = (data, options, reason) => assert.rejects(embed(data, { ...ONE, out: "e.npy", ...options }), reason);
  await refused("real.profile", {}, /no rows to embed/);
  await refused(market(1, { rows: 50 }), {}, /no sequence as long as a window/);
  await refused({ books: [[...real[0].book.slice(0, 8)]] }, { reference: real }, /both with --depth 2/);
  await refused(model, { reference: "real.profile", protocol: "published" }, /under the robust protocol/);
  assert.ok(!existsSync("e.npy") && !existsSync("e.windows.json"));
});

test("the page's features through the ONNX file give our embeddings, at any batch size", needsPandas, async () => {
  const holed = altered(model, ({ book }) => {
    for (let row = 0; row < 300; row += 7) book.fill(Number.NaN, row * 40 + 32, row * 40 + 40);
  });
  saveBooks("real.books.npy", real);
  saveBooks("model.books.npy", holed);
  shell(blocksOf("embeddings.md", "sh")[0].replace(/ (real|model)(?=\s)/g, " $1.books.npy"));
  const published = { out: "published.npy", onnx: "published.onnx", protocol: "published", depth: 9 };
  await embed("model.books.npy", { ...ONE, ...published, reference: "real.books.npy" });
  const [load, features] = blocksOf("embeddings.md", "python");
  const printed = python(`${load}\n${features}
print(embeddings.shape, embeddings.dtype, list(windows.row[:4]))
for name in ["model", "published"]:
    about = json.load(open(name + ".windows.json"))
    np.concatenate([features(books, about) for books in np.load("model.books.npy")]).tofile(name + ".features")`);
  assert.equal(printed, "(9, 96) float32 [1, 101, 201, 1]\n");
  for (const [name, file] of [
    ["model", "network.onnx"],
    ["published", "published.onnx"],
  ]) {
    const [all, expected] = [readFloats(`${name}.features`), embeddingsIn(`${name}.npy`)];
    assert.ok(!readFileSync(file).includes("com.microsoft"), "only standard operators");
    for (const windows of [1, 9]) {
      const program = await instantiate({ bytes: readFileSync(file), inputs: { features: [windows, 100, 40] } });
      const { embeddings } = await program.run({ features: all.slice(0, windows * 4000) });
      await program.release();
      assert.equal(embeddings.length, windows * 96);
      for (const [i, value] of embeddings.entries()) assertClose(value, expected[i], 1e-4, `${name} ${i}`);
    }
  }
});
