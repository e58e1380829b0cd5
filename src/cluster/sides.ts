// The data sets that a comparison reads, in a form by which another machine finds the same ones, or knows that it has not.
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../common/input-error.js";
import { VERSION } from "../common/version.js";
import { groupByInstrument, onlyInstrument } from "../evaluate/instruments.js";
import type { Job } from "../evaluate/job.js";
import type { CompareOptions } from "../evaluate/options.js";
import { digestOf } from "../evaluate/stored/provenance.js";
import { type Data, instrumentsOf, isStored, openModel, openReal } from "../evaluate/stored/stored.js";
import { findStockDays } from "../evaluate/tree.js";
import { type BenchFolder, findBenchFolders } from "../formats/bench-folders.js";
import { sum } from "../stats/describe.js";

/** A data argument, or the folders of one stock in a tree. */
type Origin = string | BenchFolder[];

export interface Side {
  origin: Origin;
  /** Changes with any of its files, and with the way that they are read. */
  id: string;
  name: string;
  /** Sides with the same number share a calibration, which comes from the first. */
  comparison: number;
  generated: boolean;
  /** 0 for a stored profile, which needs no reading. */
  sequences: number;
  bytes: number;
}

type Opened = Pick<Side, "origin" | "comparison" | "generated"> & { data: Data };

/** The change time is in it because a copy or an archive can put the modification time back. */
function stampOf(path: string): [string, number, number, number] | [string, 0] {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? [resolve(path), stats.size, stats.mtimeMs, stats.ctimeMs] : [resolve(path), 0];
}

/** Data in memory has no bytes on disk. */
export function identify(data: Data): Pick<Side, "id" | "bytes"> {
  const paths = new Set<string>();
  const sources = JSON.stringify(isStored(data) ? { path: data.path } : data.sources, (key, value: unknown) => {
    if (key === "path" && typeof value === "string") paths.add(value);
    return ArrayBuffer.isView(value) ? undefined : value;
  });
  const stamps = [...paths].map(stampOf);
  return { id: digestOf(sources + JSON.stringify(stamps)), bytes: sum(stamps.map(([, size]) => size)) };
}

/** The plugins, with the modules that they name by a relative path. */
function modulesOf(plugins: readonly string[]): string[] {
  const found = new Set(plugins.map((path) => resolve(path)));
  for (const path of found) {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    const imports = readFileSync(path, "utf8").matchAll(/\b(?:from|import|require)[\s(]*["'](\.\.?\/[^"']+)["']/g);
    for (const [, specifier] of imports) found.add(resolve(dirname(path), specifier));
  }
  return [...found];
}

/** Changes with the code and the network that measure the data. */
export function identifyTools({ plugins = [], embedding }: CompareOptions): string {
  return digestOf(JSON.stringify([VERSION, [...modulesOf(plugins), ...(embedding ? [embedding] : [])].map(stampOf)]));
}

export function changed(what: string): InputError {
  return new InputError(`${what} has changed since the jobs were submitted. Run the command again.`);
}

async function openTree(job: Job, folders: BenchFolder[]): Promise<Opened[]> {
  return (await findStockDays(job, folders, [])).flatMap(({ stockFolder, entries }, comparison) => {
    const origin = folders.filter((folder) => folder.stock === stockFolder);
    return entries.flatMap(({ real, generated }) => [
      { origin, comparison, generated: false, data: real },
      { origin, comparison, generated: true, data: generated },
    ]);
  });
}

async function openArguments(job: Job, real: string, generated: readonly string[]): Promise<Opened[]> {
  const folders = generated.length === 0 ? await findBenchFolders(real) : [];
  if (folders.length > 1 || folders[0]?.stock) return openTree(job, folders);
  const paths = folders.length === 1 ? [folders[0].real, folders[0].generated] : [real, ...generated];
  const sides: (Data & { origin: string })[] = [];
  for (const origin of paths) sides.push({ ...(await openArgument(job, origin, sides.length > 0)), origin });
  const [first, ...models] = sides;
  const whole = job.options.pool || models.length === 0;
  return (whole ? [{ real: first, models }] : groupByInstrument(first, models, [])).flatMap((group, comparison) =>
    [group.real, ...group.models].map((data, i) => ({ origin: data.origin, comparison, generated: i > 0, data })),
  );
}

function openArgument(job: Job, argument: string, generated: boolean): Promise<Data> {
  return (generated ? openModel : openReal)(argument, job.options);
}

/** The data, and each instrument of it that a comparison may take alone. */
function withInstruments(data: Data): Data[] {
  return [data, ...instrumentsOf(data).map((instrument) => onlyInstrument(data, instrument))];
}

export async function findSides(job: Job, real: string, generated: readonly string[]): Promise<Side[]> {
  const opened = await openArguments(job, real, generated);
  if (opened.length < (job.options.baselines ? 1 : 2)) {
    throw new InputError(`${real} holds no data_real and data_gen to compare, and no model's data follows it.`);
  }
  return opened.map(({ data, ...side }) => ({
    ...side,
    name: data.name,
    ...identify(data),
    ...(isStored(data) ? { sequences: 0, bytes: 0 } : { sequences: data.sources.length }),
  }));
}

/** Opens sides again, in their order. Neighbours of one origin are opened together. */
export function sideOpener(job: Job): (side: Side) => Promise<Data> {
  let latest: { origin: string; byId: Map<string, Data> } | undefined;
  return async ({ origin, id, name, generated }) => {
    if (latest?.origin !== JSON.stringify(origin)) {
      const all =
        typeof origin === "string"
          ? withInstruments(await openArgument(job, origin, generated))
          : (await openTree(job, origin)).map(({ data }) => data);
      latest = { origin: JSON.stringify(origin), byId: new Map(all.map((data) => [identify(data).id, data])) };
    }
    const data = latest.byId.get(id);
    if (!data) throw changed(`The data of ${name}`);
    return data;
  };
}
