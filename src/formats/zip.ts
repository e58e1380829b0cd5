import { openPromise } from "yauzl";
import { InputError } from "../common/input-error.js";
import type { FileRef } from "./dataset.js";
import { damaged, harmless, quote } from "./errors.js";
import { checkUnpackedSize } from "./unpack.js";

const STORED = 0;
const DEFLATED = 8;

/** The files in a zip archive, each with its place, so that reading one does not search the archive again. */
export async function zipMembers(path: string): Promise<FileRef[]> {
  const files: FileRef[] = [];
  try {
    const zip = await openPromise(path, { autoClose: false });
    try {
      let total = 0;
      for await (const entry of zip.eachEntry()) {
        const { fileName, compressionMethod, compressedSize: packedSize, uncompressedSize: size, crc32: crc } = entry;
        const name = harmless(fileName);
        if (name.endsWith("/")) continue;
        if (entry.isEncrypted() || (compressionMethod !== STORED && compressionMethod !== DEFLATED)) {
          throw new InputError(
            `${path}: ${quote(name)} is encrypted or packed by an unusual method. Unpack the archive first.`,
          );
        }
        total += size;
        checkUnpackedSize(path, zip.fileSize, total);
        const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
        files.push({ path, member: { name, start, packedSize, size, deflated: compressionMethod === DEFLATED, crc } });
      }
    } finally {
      zip.close();
    }
  } catch (error) {
    throw damaged(path, "zip", error);
  }
  return files;
}
