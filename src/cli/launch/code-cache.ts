import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { writeAtomically } from "../../base/files.ts";

const CHECKSUM_BYTES = 4;

interface CodeCache {
  read(): Buffer | undefined;
  write(data: Buffer): void;
}

/**
 * V8's compiled form of a bundle, kept in the user's cache folder. It is executable, so it is used only if nobody else
 * can write it. V8 does not verify the cache or its source, so a checksum covers both. Errors are ignored, because a
 * start without the cache is only slower.
 */
export function codeCache(bundle: string, source: Buffer): CodeCache {
  const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
  const root = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, ".cache"));
  if (!root) return { read: () => undefined, write: () => {} };
  const folder = join(root, "pulse-mcp");
  const path = join(folder, `${crc32(bundle).toString(16)}-${process.version}-${process.arch}.v8`);
  const checksum = (data: Buffer): number => crc32(data, crc32(source));
  return {
    read() {
      try {
        if (!isPrivate(statSync(folder))) return undefined;
        const file = openSync(path, "r");
        const content = isPrivate(fstatSync(file)) ? readFileSync(file) : undefined;
        closeSync(file);
        const data = content?.subarray(CHECKSUM_BYTES);
        return data && content?.readUInt32LE() === checksum(data) ? data : undefined;
      } catch {
        return undefined;
      }
    },
    write(data) {
      try {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        if (!isPrivate(statSync(folder))) return;
        const header = Buffer.alloc(CHECKSUM_BYTES);
        header.writeUInt32LE(checksum(data));
        writeAtomically(path, Buffer.concat([header, data]));
      } catch {
        // The next start compiles from source, as this one did.
      }
    },
  };
}

/** Windows has no owner and mode bits to check. There, access lists keep the user's profile private. */
function isPrivate({ uid, mode }: Stats): boolean {
  return !process.getuid || (uid === process.getuid() && (mode & 0o022) === 0);
}
