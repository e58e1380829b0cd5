import { InputError } from "../common/input-error.js";
import { NotData } from "./errors.js";

/** As one word of a shell command. */
function shellWord(path: string): string {
  const word = path.startsWith("-") ? `./${path}` : path;
  return /^[\w./:@%+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function pickleError(file: string, load: string = `pandas.read_pickle(${JSON.stringify(file)})`): InputError {
  return new NotData(
    `${file} holds pickled Python objects, which are not opened because they can run code. Export the books from ` +
      `Python as [rows, 4 × levels] numbers: numpy.save("books.npy", numpy.array(list(numpy.asarray(${load})), dtype=float))`,
  );
}

function unpackFirst(kind: string, command: string): (file: string) => InputError {
  return (file) => new NotData(`${file} is ${kind}. Unpack it first: ${command} ${shellWord(file)}`);
}

/** Files that are known and not read, by their first bytes. */
const REFUSED: [magic: string[], error: (file: string) => InputError][] = [
  [["7z\xbc\xaf"], unpackFirst("a 7z archive", "7z x")],
  [["\xfd7zXZ"], unpackFirst("compressed with xz", "xz -dk")],
  [["BZh"], unpackFirst("compressed with bzip2, as the pickled logs of ABIDES are", "bzip2 -dk")],
  [["\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"], pickleError],
  [
    ["PK\x03\x04"],
    (file) =>
      new InputError(
        `${file} is a spreadsheet, a PyTorch file or a zip archive under another name. Save the books as CSV or .npy.`,
      ),
  ],
  [["\x93NUMPY"], (file) => new InputError(`${file} is a NumPy array. Give it a name that ends in .npy.`)],
  [
    ["\x89lobscor"],
    (file) => new InputError(`${file} is a stored profile, which holds no rows. Give the data that it was made from.`),
  ],
  [["\xff\xfe", "\xfe\xff"], (file) => new InputError(`${file} is UTF-16 text. Save it as CSV in UTF-8.`)],
];

export function refusal(head: Buffer, file: string): InputError | undefined {
  const opening = head.toString("latin1", 0, 8);
  return REFUSED.find(([magic]) => magic.some((start) => opening.startsWith(start)))?.[1](file);
}
