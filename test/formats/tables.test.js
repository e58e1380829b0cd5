// Tables as people save them: names, separators, times, instruments and days, and the options.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { splitCount } from "../../dist/formats/binary/columns.js";
import { storedBytes } from "../../dist/formats/bytes.js";
import { openData } from "../../dist/formats/open.js";
import { readWhole } from "../../dist/formats/read.js";
import { splitTable } from "../../dist/formats/table-sources.js";
import { scan } from "../../dist/formats/text/scanner.js";
import { openTextTable } from "../../dist/formats/text/text-table.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { concatenate } from "../../dist/stats/arrays.js";
import { Random } from "../../dist/stats/random.js";
import { OPENING_ROWS, orderFlow } from "./market.js";
import { contents, fileOf, folderOf, pairOf, readAll, readOne, refuses, tally } from "./support.js";
import { csv, databentoCsv, epochNs, lobsterBooks, lobsterMessages, orderRecords, parquet, rowsOf } from "./writers.js";

const NAMES = ["ask_price_1", "ask_size_1", "bid_price_1", "bid_size_1"];
const LEVEL = [101, 5, 99, 7];
const timed = (times, name = "time") => fileOf(csv([[name, ...NAMES], ...times.map((time) => [time, ...LEVEL])]));

test("the usual spellings of a book's columns", async () => {
  const spellings = [
    ["ask_price_#", "ask_size_#", "bid_price_#", "bid_size_#", 1],
    ["ask_px_0#", "ask_sz_0#", "bid_px_0#", "bid_sz_0#", 0],
    ["asks[#].price", "asks[#].amount", "bids[#].price", "bids[#].amount", 0],
    ["SellPrice#", "SellOrderQty#", "BuyPrice#", "BuyOrderQty#", 1],
    ["Ask Price #", "ASK VOLUME #", "Bid Price #", "BID VOLUME #", 1],
    ["L#_ask_price", "L#_ask_vol", "level_#_bid_price", "level_#_bid_qty", 1],
    ["ap#", "av#", "bp#", "bv#", 1],
    ["ask#", "asize#", "bid#", "bsize#", 1],
    ["price_offer_#", "volume_offer_#", "price_bid_#", "volume_bid_#", 0],
  ];
  for (const spelling of spellings) {
    const names = [0, 1].flatMap((level) => spelling.slice(0, 4).map((name) => name.replace("#", level + spelling[4])));
    const values = [101, 5, 99, 7, 102, 6.5, 98, 8];
    const file = fileOf(
      csv([
        ["note", "best_bid", ...names.toReversed(), "bid_ct_1"],
        ['"a, b"', 99, ...values.toReversed(), 1],
      ]),
    );
    assert.deepEqual([...(await readOne(file)).book], values, spelling[0]);
  }
});

test("names that do not settle it show the columns and the option, which maps them", async () => {
  const file = fileOf(
    csv([
      ["when", "hi1", "hin1", "lo1", "lon1"],
      [34200, ...LEVEL],
    ]),
  );
  await refuses(file, /columns are "when", "hi1", "hin1", "lo1", "lon1"\. Name them with --columns/);
  const columns = {
    time: "when",
    askPrice: "hi{level}",
    "ask-size": "hin{level}",
    bidPrice: "lo{level}",
    bidSize: "lon{level}",
  };
  const { book, timeNs } = await readOne(file, { columns });
  assert.deepEqual([[...book], [...timeNs]], [LEVEL, [34_200e9]]);
  await refuses(file, /Did you mean "askPrice"/, { columns: { askPrise: "x" } });
  await refuses(
    fileOf(
      csv([
        [...NAMES, "ask_price_2"],
        [...LEVEL, 102],
      ]),
    ),
    /no column is named as the ask size of level 2/,
  );
  await refuses(
    fileOf(
      csv([
        [...NAMES, "ask_volume_1"],
        [...LEVEL, 5],
      ]),
    ),
    /both "ask_size_1" and "ask_volume_1" could be the ask size/,
  );
});

test("a table as spreadsheets and editors save it reads as the clean one", async () => {
  const clean = `time,${NAMES}\n34200.25,1101.5,5,1099.25,7000\n34201,1102,6,1099.25,8\n`;
  const european = clean.replaceAll(",", ";").replaceAll(".", ",");
  const variants = [
    `\ufeff${clean}`,
    clean.trim(),
    clean.replaceAll("\n", "\r\n"),
    clean.replaceAll("\n", "\r"),
    clean.replaceAll("\n", ",\n"),
    clean.replaceAll("\n", "\n\n,,,,\n# a remark\n"),
    clean.replaceAll(",", " , "),
    clean.replaceAll(",", "|"),
    clean.replaceAll(",", "   "),
    clean.replace(/[^,\n]+/g, '"$&"'),
    clean.toUpperCase(),
    clean.replace("7000", '"7,000"').replace("1101.5", '"$1,101.50"').replace("34200.25", '"34,200.25"'),
    clean.replace("\n", "\ns,$,-,$,-\n"),
    `# ${clean}`,
    `Order book, 2 January 2024,,,\nExported at 10:00\n\n${clean}`,
    `sep=;\n${european}`,
    european.replace("7000", "7.000").replace("1101,5", "1.101,5"),
  ];
  const expected = {
    rows: 2,
    levels: 1,
    book: Float64Array.of(1101.5, 5, 1099.25, 7000, 1102, 6, 1099.25, 8),
    timeNs: Float64Array.of(34_200.25e9, 34_201e9),
    messages: undefined,
  };
  for (const text of [clean, ...variants]) assert.deepEqual(contents(await readOne(fileOf(text))), expected, text);
});

test("what is ambiguous or no table is refused with its cause", async () => {
  await refuses(fileOf("101;1,500;99;7\n"), /found "1,500" in column 2: its comma could mark decimals or thousands/);
  await refuses(timed(["01/02/2024 09:30:00"]), /day and month could be either way round/);
  await refuses(fileOf(Buffer.from("\ufeff101,5,99,7\n", "utf16le")), /UTF-16 text. Save it as CSV in UTF-8/);
  await refuses(fileOf(`${NAMES}\n${LEVEL}\n${NAMES}\n${LEVEL}\n`), /line 3: .*the header again/);
  await refuses(fileOf(`note,${NAMES}\n"two\nlines",${LEVEL}\n`), /line 2: a quote opens and is not closed/);
  await refuses(fileOf(`symbol,time,${NAMES}\nA,1,${LEVEL}\nTotal,,${LEVEL}\n`), /line 3: a lone row without a time/);
  await refuses(fileOf("Dear reader\nno books here\n"), /holds no table/);
});

test("a stray space in a number is read past and counted", async () => {
  const read = await readOne(fileOf(`${LEVEL}\n2 33.53,5,99,7\n`));
  assert.deepEqual([read.book[4], tally(read)], [233.53, { "stray-space": [1, 2] }]);
});

test("numbers are read as Number reads them", () => {
  const random = new Random(1, "numbers");
  const spell = [
    String,
    (x) => x.toFixed(random.integer(20)),
    (x) => x.toExponential(random.integer(19)),
    (x) => x.toFixed(0),
  ];
  const cells = Array.from({ length: 20_000 }, (_, i) =>
    spell[i % 4](random.normal() * 10 ** (random.integer(30) - 10)),
  );
  const block = { bytes: Buffer.from(`${cells.join("\n")}\n`), firstLine: 1, lines: cells.length };
  const { book } = scan(
    block,
    { file: "", delimiter: ",", decimalComma: false, columns: 1 },
    { book: [0], fields: {} },
  );
  assert.deepEqual(book, Float64Array.from(cells));
});

test("the usual spellings of time", async () => {
  const dated = [
    ...[
      "2024-01-22T09:30:0#.25Z",
      "2024-01-22 09:30:0#.250000000",
      "2024-01-22 09:30:0#.25-05:00",
      "2024/1/22 9:30:0#.25",
    ],
    ...[
      "22.01.2024 09:30:0#.25",
      "1/22/2024 9:30:0#.25 AM",
      "22-Jan-2024 09:30:0#.25",
      "20240122-09:30:0#.250",
      "2024.01.22D09:30:0#.25",
    ],
    ...["170591580#.25", "170591580#250", "170591580#250000", "170591580#250000000", "2024012209300#250"],
  ];
  const undated = [
    "09:30:0#.25",
    "0 days 09:30:0#.25",
    "3420#.25",
    "3420#250",
    "3420#250000",
    "3420#250000000",
    "9300#250",
  ];
  for (const spelling of [...dated, ...undated]) {
    const { timeNs, source } = await readOne(timed([0, 1, 7].map((second) => spelling.replace("#", second))));
    const date = dated.includes(spelling) ? "2024-01-22" : undefined;
    assert.deepEqual([source.date, ...timeNs], [date, 34_200.25e9, 34_201.25e9, 34_207.25e9], spelling);
  }
  assert.deepEqual([...(await readOne(timed([0, 250], "time_ms"))).timeNs], [0, 0.25e9]);
  assert.deepEqual([...(await readOne(timed([93000]), { timeUnit: "hhmmss" })).timeNs], [34_200e9]);
  const lobster = await readOne(pairOf("34200,1,1,5,101,-1\n", csv([LEVEL])), { timeUnit: "ms" });
  assert.deepEqual([...lobster.timeNs], [34_200e9]);
  const minutes = await readOne(timed(["09:30:59.999999999", "09:31:00", "09:31:00.5", "", "10:31:01"]));
  assert.deepEqual([...minutes.timeNs], [34_259_999_999_999, 34_260e9, 34_260.5e9, NaN, 37_861e9]);
});

test("a time zone moves times that are stored in UTC, and no others", async () => {
  const read = async (time) => {
    const { source, timeNs } = await readOne(timed([time]), { timeZone: "America/New_York" });
    return [source.date, timeNs[0] / 3600e9];
  };
  assert.deepEqual(await read("2024-01-23T00:30:00Z"), ["2024-01-22", 19.5]);
  assert.deepEqual(await read(Date.UTC(2024, 6, 1, 13, 30)), ["2024-07-01", 9.5]);
  assert.deepEqual(await read("2024-07-01 09:30:00"), ["2024-07-01", 9.5]);
  await refuses(timed([1]), /expected a zone/, { timeZone: "Mars" });
});

const MIXED = [
  ["date", "time", "symbol", ...NAMES],
  ...[
    ["2024-01-22", "B"],
    ["2024-01-22", "A"],
    ["2024-01-22", "b"],
    ["2024-01-23", "A"],
    ["2024-01-23", "A"],
  ].map(([date, symbol], row) => [date, `09:30:0${row}`, symbol, 101, row + 1, 99, 7]),
];

test("instruments and days are split, in CSV and Parquet", async () => {
  const summary = (sequences) =>
    sequences.map(({ source, book, timeNs }) => [
      source.instrument,
      source.date,
      timeNs[0] / 1e9,
      ...book.filter((_, at) => at % 4 === 1),
    ]);
  const expected = [
    ["A", "2024-01-22", 34_201, 2],
    ["A", "2024-01-23", 34_203, 4, 5],
    ["B", "2024-01-22", 34_200, 1, 3],
  ];
  for (const file of [fileOf(csv(MIXED)), fileOf(parquet(MIXED), "a.parquet")]) {
    assert.deepEqual(summary(await readAll(file)), expected);
    assert.deepEqual(summary(await readAll(file, { instrument: "a" })), expected.slice(0, 2));
    assert.deepEqual(summary(await readAll(file, { instrument: "B" })), expected.slice(2));
    assert.equal((await readAll(file, { consecutive: true })).length, 3);
    assert.match((await openData(file)).notes[0], /2 instruments/);
    await refuses(file, /no instrument "C". It has "A", "B"/, { instrument: "C" });
  }
});

test("Parquet pages of any length and encoding, with nulls, read as the same table in CSV", async () => {
  const random = new Random(5, "pages");
  const rows = Array.from({ length: 3000 }, (_, row) => [
    row % 701 === 700 ? null : epochNs(34_200e9 + row * 999_999_999),
    ...(row % 7 === 6 ? [null, null] : [101 + random.integer(3), BigInt(1 + random.integer(4))]),
    ...[99 - random.uniform(), 7],
  ]);
  const table = [["time", ...NAMES], ...rows];
  const expected = contents(await readOne(fileOf(csv(table))));
  for (const options of [{}, { pageSize: 300, rowGroupSize: 1100 }, { pageSize: 2000, codec: "UNCOMPRESSED" }]) {
    assert.deepEqual(contents(await readOne(fileOf(parquet(table, options), "a.parquet"))), expected);
  }
});

test("64-bit counts split into seconds and nanoseconds as BigInts do", () => {
  const random = new Random(6, "counts");
  const times = { seconds: new Float64Array(1), nanos: new Float64Array(1) };
  for (let i = 0; i < 4000; i++) {
    const perSecond = [1e3, 1e6, 1e9][i % 3];
    const [seconds, rest] = [random.integer(2 ** 31) * 4, [0, perSecond - 1, random.integer(perSecond), 1][i % 4]];
    const count = BigInt(seconds) * BigInt(perSecond) + BigInt(rest);
    splitCount(Number(count >> 32n), Number(BigInt.asIntN(32, count)), perSecond, times, 0);
    assert.deepEqual([times.seconds[0], times.nanos[0]], [seconds, rest * (1e9 / perSecond)]);
  }
});

test("parts that do not fit in memory are read from the file again, alike", async () => {
  const rows = Array.from({ length: 60_000 }, (_, row) => [
    `2024-01-2${Math.floor(row / 25_000)}`,
    "09:30",
    "AB"[row % 2],
    101,
    row + 1,
    99,
    7,
  ]);
  const path = fileOf(csv([MIXED[0], ...rows]));
  const read = async (bytes) => {
    const sources = await splitTable(
      { name: path, options: {}, content: { reader: "table", file: { path } } },
      { bytes, disk: false },
    );
    assert.equal(sources[0].content.part.held !== undefined, bytes > 0);
    return (await Promise.all(sources.map((source) => readWhole(source)))).map(contents);
  };
  const again = await read(0);
  assert.deepEqual(
    again.map(({ rows }) => rows),
    [12_500, 12_500, 5000, 12_500, 12_500, 5000],
  );
  assert.deepEqual(again, await read(2 ** 30));
});

test("many instruments that do not fit in memory are held on disk, alike", async () => {
  const flows = [1, 2, 3, 4, 5].map((seed) =>
    orderRecords(orderFlow(300, seed)).map((one) => ({ ...one, instrument: seed, symbol: `S${seed}` })),
  );
  const orders = databentoCsv(
    flows.flat().sort((a, b) => a.timeNs - b.timeNs),
    { pretty: false },
  );
  const rows = Array.from({ length: 5000 }, (_, row) => ["2024-01-22", "09:30", "ABCDE"[row % 5], 101, row + 1, 99, 7]);
  for (const path of [fileOf(orders), fileOf(csv([MIXED[0], ...rows]))]) {
    const whole = { name: path, options: {}, content: { reader: "table", file: { path } } };
    const read = async (disk) => {
      const sources = structuredClone(await splitTable(whole, { bytes: 0, disk }));
      assert.deepEqual(
        sources.map(({ content }) => content.part.held !== undefined),
        Array(5).fill(disk),
      );
      return Promise.all(sources.map((source) => readWhole(source)));
    };
    assert.deepEqual(await read(true), await read(false));
    const described = async (disk) => JSON.stringify(await splitTable(whole, { bytes: 0, disk }));
    assert.equal(await described(true), await described(false));
  }
});

test("cells that repeat those above read as they do in a row alone", () => {
  const random = new Random(3, "repeats");
  const numbers = [
    "1",
    "10",
    "100",
    "100.5",
    "-100",
    "",
    "1e2",
    '"100"',
    " 100",
    "1 00",
    "2035200",
    "2035200.000000000001",
  ];
  const times = ["34200", "34200.5", "34200.25", "09:30:00.5", "09:30:01.5"];
  const texts = ["a", "ab", '"a,b"', "", "abcdefgh"];
  const choices = [numbers, texts, times, numbers, numbers, texts, numbers, texts, numbers];
  const draw = (column) => choices[column][random.integer(choices[column].length)];
  let cells = choices.map((_, column) => draw(column));
  const lines = Array.from({ length: 2000 }, () => {
    const rate = random.uniform() ** 2;
    cells = cells.map((cell, column) => (random.uniform() < rate ? draw(column) : cell));
    return cells.join(",") + ["\n", "\n", "\n", "\r\n", ",\n", "\n\n"][random.integer(6)];
  });
  const fields = { word: { column: 5, kind: "label" }, size: { column: 6, kind: "number" } };
  for (const skim of [undefined, []]) {
    const plan = { book: skim ? [0, 3] : [8, 0, 3, 4], fields, time: { column: 2, unit: "s" }, skim };
    const read = (text) => {
      const block = { bytes: Buffer.from(text), firstLine: 1, lines: 20 };
      const batch = scan(block, { file: "", delimiter: ",", decimalComma: false, columns: 9 }, plan);
      const { word, size, seconds, nanos } = batch.fields;
      const width = plan.book.length;
      return rowsOf(batch, (row) => [
        ...batch.book.subarray(row * width, (row + 1) * width),
        ...[batch.labels[word[row]], size[row], seconds[row], nanos[row]],
        batch.mended.filter((line) => line === batch.lines[row]).length,
      ]);
    };
    for (let from = 0; from < lines.length; from += 5) {
      const some = lines.slice(from, from + 5);
      assert.deepEqual(read(some.join("")), some.flatMap(read));
    }
  }
});

test("a pair that holds several days is not run together", async () => {
  const messages = ["2024-01-22 15:59:59", "2024-01-23 09:30:00"].map((time) => [time, 1, 1, 5, 101, -1]);
  await refuses(pairOf(csv(messages), csv([LEVEL, LEVEL])), /line 2: another instrument or day starts here/);
});

const flow = sliceRows(orderFlow(9000), OPENING_ROWS);
const pair = pairOf(lobsterMessages(flow), lobsterBooks(flow));

test("a time range and a depth keep what they say, and count the rest", async () => {
  const read = await readOne(pair, { from: "09:31", until: 34_500, depth: 2 });
  const [from, to] = [34_260e9, 34_500e9].map((bound) => flow.timeNs.findIndex((time) => time >= bound));
  const part = sliceRows(flow, from, to);
  assert.deepEqual(contents(read), { ...contents(part), levels: 2, book: part.book.filter((_, at) => at % 40 < 8) });
  assert.deepEqual(
    [read.bookOrigin.lines[0], tally(read)],
    [from + 1, { "outside-time-range": [flow.rows - part.rows, 1] }],
  );
  await refuses(pair, /--from is "noon"/, { from: "noon" });
  await refuses(pair, /--until is 09:00, expected a time after 10:00/, { from: "10:00", until: "09:00" });
});

test("the clock takes the first book of each step, or the one that stands, across pieces", async () => {
  for (const clock of [1, 0.002]) {
    const { rows, book, timeNs, messages } = await readOne(pair, { clock, depth: 1 });
    const step = clock * 1e9;
    assert.equal(rows, Math.floor(flow.timeNs.at(-1) / step) - Math.floor(flow.timeNs[0] / step) + 1);
    let next = 0;
    const expected = timeNs.map((time) => {
      while (flow.timeNs[next] < time) next++;
      return flow.book[40 * (flow.timeNs[next] < time + step ? next : next - 1) + 1];
    });
    assert.deepEqual([book.filter((_, at) => at % 4 === 1), messages], [expected, undefined]);
  }
  await refuses(timed([1, 999_999]), /line 3: the time jumps/, { clock: 0.001, timeUnit: "s" });
});

test("threads change neither the rows nor the line of an error", async () => {
  const COPIES = Math.ceil(20_000 / flow.rows);
  const scanned = async (text, threads) => {
    const path = fileOf(text);
    const table = await openTextTable(storedBytes(path), path, { path, size: () => 2 ** 40 });
    const batches = [];
    for await (const batch of table.batches({ book: [0, 1, 39], fields: {} }, { threads })) batches.push(batch);
    return ["book", "lines"].map((column) => concatenate(batches.map((batch) => batch[column])));
  };
  const text = lobsterBooks(flow).repeat(COPIES);
  assert.deepEqual(await scanned(text, 2), await scanned(text, 1));
  await assert.rejects(scanned(`${text}x${text}y${text}`, 2), {
    name: "InputError",
    message: new RegExp(`line ${COPIES * flow.rows + 1}: found "x`),
  });
});

test("a file finds its partner, a glob its files in natural order, and NAME=PATH a name", async () => {
  const files = [10, 2].flatMap((id) => [
    [`run_${id}_message.csv`, "1,1,1,5,101,-1\n"],
    [`run_${id}_orderbook.csv`, csv([LEVEL])],
  ]);
  const folder = folderOf({
    ...Object.fromEntries(files),
    "losses.csv": "epoch,loss,rate,step\n1,2,3,4\n",
    "plot.png": "",
  });
  assert.equal((await readOne(join(folder, "run_2_orderbook.csv"))).messages.size[0], 5);
  const globbed = await readAll(join(folder, "*_message.csv"));
  assert.deepEqual(
    globbed.map(({ source }) => /run_\d+/.exec(source.name)[0]),
    ["run_2", "run_10"],
  );
  const { name, sources, ignored } = await openData(`lr=0.1=${folder}`);
  assert.deepEqual(
    [name, sources.length, ignored],
    ["lr=0.1", 2, [join(folder, "losses.csv"), join(folder, "plot.png")]],
  );
  await refuses(join(folder, "nothing.csv"), /There is no file or folder/);
  await refuses(join(folder, "*.npy"), /No file matches/);
});

test("arrays in memory that do not fit together are refused", async () => {
  await refuses({ books: new Float64Array(40) }, /Flat books need `levels`/);
  await refuses({ books: [LEVEL, [1]] }, /Row 2 of books of sequence 1 has 1 values/);
  await refuses({ books: [LEVEL], times: [1, 2] }, /1 books and 2 values of times/);
  await refuses({ books: [["101", 5, 99, 7]] }, /type string/);
  await refuses([], /holds no order-book data/);
  await refuses(7, /Expected a path, or arrays/);
});
