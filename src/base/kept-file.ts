import { readFileSync, realpathSync, statSync } from "node:fs";
import type { Clock } from "./clock.ts";
import { messageOf } from "./failure.ts";
import { withFileLock, writeAtomically } from "./files.ts";

const MIB = 1024 * 1024;
const MAX_BYTES = 8 * MIB;

/** A small text file that several processes read and change. One that does not exist reads as empty. */
export interface KeptFile {
  /** What to call it in a message. */
  name: string;
  read(): string;
  /** `edit` gets the present text and gives the new one. No other process changes the file in between. */
  change(edit: (text: string) => string): Promise<void>;
}

/** A new file is for its owner only. A link stays a link, since people keep such files in a repository elsewhere. */
export function fileOnDisk(path: string, clock: Clock): KeptFile {
  const statusOf = () => statSync(path, { throwIfNoEntry: false });
  const read = (): string => {
    const status = statusOf();
    if (status && status.size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / MIB} MiB`);
    return status ? new TextDecoder().decode(readFileSync(path)) : "";
  };
  return {
    name: path,
    read,
    async change(edit) {
      const target = statusOf() ? realpathSync(path) : path;
      await withFileLock(target, clock, () => {
        const before = read();
        const after = edit(before);
        if (after !== before) writeAtomically(target, after, statusOf());
      });
    },
  };
}

/** For the demo, which must leave nothing behind. */
export function fileInMemory(name: string): KeptFile {
  let text = "";
  return {
    name,
    read: () => text,
    async change(edit) {
      text = edit(text);
    },
  };
}

/** Why a file could not be used, without its path, which a model is not shown. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/, \w+ '.*$/s, "");
}
