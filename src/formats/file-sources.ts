// From files to the sequences that they hold.
import { InputError } from "../common/input-error.js";
import { nameOf } from "./bytes.js";
import type { Dataset, FileRef, ReadOptions, Source } from "./dataset.js";
import { NotData } from "./errors.js";
import { factsOf, isDataName, type NameFacts, sortNaturally, stemOf } from "./names.js";
import type { PairContent } from "./pair.js";
import type { TableContent } from "./read-table.js";
import { type Budget, newBudget, splitTable } from "./table-sources.js";

/** One file, or the two of a LOBSTER pair. */
interface Group {
  facts: NameFacts;
  books?: FileRef;
  messages?: FileRef;
}

function groupFiles(files: FileRef[]): Group[] {
  const groups = new Map<string, Group>();
  for (const file of files) {
    const facts = factsOf(nameOf(file));
    // What is refused may lie beside its unpacked or exported twin.
    if (/\.(7z|pkl|pickle)$/i.test(nameOf(file))) Object.assign(facts, { key: nameOf(file), role: undefined });
    const group = groups.get(facts.key) ?? { facts };
    const role = facts.role ?? "books";
    const twin = group[role];
    if (twin)
      throw new InputError(
        `${nameOf(twin)} and ${nameOf(file)} look like the same data twice. Remove one, or name the files with a glob.`,
      );
    group[role] = file;
    groups.set(facts.key, group);
  }
  return sortNaturally([...groups.values()], ({ facts }) => facts.key);
}

/** Members that also lie unpacked beside their archive are left out, so that nothing is read twice. */
async function unzipped(path: string, paths: string[], ignored: string[]): Promise<FileRef[]> {
  const members = await (await import("./zip.js")).zipMembers(path);
  const sides = new Set(
    members.flatMap(({ member }) => /(?:^|\/)data_(real|gen|cond)\//.exec(member?.name ?? "")?.[1] ?? []),
  );
  if (sides.size > 1)
    throw new InputError(`${path} holds several of data_real, data_gen and data_cond. Unpack it, and name the folder.`);
  const loose = new Set(paths.filter((other) => !/\.zip$/i.test(other)).map(stemOf));
  const wanted = (member: FileRef): boolean => isDataName(nameOf(member)) && !loose.has(stemOf(nameOf(member)));
  for (const member of members) if (!wanted(member)) ignored.push(nameOf(member));
  return members.filter(wanted);
}

async function numpySources(whole: Source, { books, messages }: Group, budget: Budget): Promise<Source[]> {
  const sequences = await (await import("./binary/numpy-sequences.js")).numpySequences(books, messages);
  const sources = sequences.map((arrays, index): Source => {
    const content: TableContent = { ...(whole.content as TableContent), arrays };
    return {
      ...whole,
      name: sequences.length > 1 ? `${whole.name} [${index}]` : whole.name,
      rows: arrays.rows,
      content,
    };
  });
  return sources.length === 1 ? splitTable(sources[0], budget) : sources;
}

async function sourcesOf(group: Group, options: ReadOptions, budget: Budget): Promise<Source[]> {
  const { books, messages, facts } = group;
  const file = (books ?? messages) as FileRef;
  const { date, instrument, prompt } = facts;
  const content: TableContent = { reader: "table", file };
  const whole: Source = { name: nameOf(file), date, instrument, prompt, options, content };
  if (/\.np[yz](\.\w+)?$/i.test(whole.name)) return numpySources(whole, group, budget);
  if (books && messages) {
    const pair: PairContent = { reader: "pair", books, messages };
    whole.content = pair;
    return [whole];
  }
  return facts.role && prompt ? [whole] : splitTable(whole, budget);
}

/** Files that are named as LOBSTER pairs or as LOB-Bench's sequences are not opened. */
export async function fileSources(
  paths: string[],
  options: ReadOptions,
): Promise<Omit<Dataset, "name"> & { withoutBooks: Source[] }> {
  const ignored: string[] = [];
  const files: FileRef[][] = [];
  for (const path of paths) files.push(/\.zip$/i.test(path) ? await unzipped(path, paths, ignored) : [{ path }]);
  const found: Source[][] = [];
  const withoutBooks: Source[][] = [];
  const notes: string[] = [];
  const budget = newBudget();
  let refusal: NotData | undefined;
  for (const group of groupFiles(files.flat())) {
    try {
      const sources = await sourcesOf(group, options, budget);
      found.push(sources);
      if (!group.books) withoutBooks.push(sources);
    } catch (error) {
      if (!(error instanceof NotData) || group.facts.role) throw error;
      refusal ??= error;
      ignored.push(nameOf(group.books as FileRef));
    }
  }
  if (refusal && found.length === 0) throw refusal;
  if (refusal) notes.push(`Not read: ${refusal.message}`);
  return { sources: found.flat(), ignored, notes, withoutBooks: withoutBooks.flat() };
}
