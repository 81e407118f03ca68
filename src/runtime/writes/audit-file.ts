import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Clock } from "../../base/clock.ts";
import type { Log } from "../../base/log.ts";
import { randomId } from "../../base/text.ts";
import { DAY } from "../../base/time.ts";

const OWNER_ONLY = 0o600;
const NEWLINE = 0x0a;
const NOTE = /^\.(\d+)-[\da-f]+\.pending$/;
/** No write lasts this long. If an older note names a running process, another program has reused that id. */
const MAX_NOTE_AGE = 2 * DAY;

export interface Processes {
  own: number;
  /** Whether the process that had this id `age` milliseconds ago may still be running. */
  isRunning(id: number, age: number): boolean;
}

/**
 * The audit log on disk. The file is opened anew for each line, so that it can be rotated. While a write is on its way
 * to Pulse, a `.pending` note beside the log holds a line for it. If the process is killed, the next start adds that
 * line to the log.
 */
export class AuditFile {
  private readonly keepsNotes: boolean;

  /** Throws if the file cannot be written. */
  constructor(
    private readonly path: string,
    private readonly processes: Processes,
    clock: Clock,
    log: Log,
  ) {
    this.append("");
    const isFile = fs.statSync(path).isFile();
    this.keepsNotes = isFile && isWritable(dirname(path));
    if (this.keepsNotes) this.adoptNotes(clock);
    else if (isFile)
      log(
        "Warning: the folder of --audit-log is not writable, so a write in flight gets no line if the process is killed.",
      );
  }

  append(line: string): void {
    const file = fs.openSync(this.path, "a", OWNER_ONLY);
    try {
      const stats = fs.fstatSync(file);
      if (stats.isFile()) fs.fchmodSync(file, OWNER_ONLY);
      // A crash or a full disk may have left half a line, which must not run into this one.
      const hasText = stats.isFile() && stats.size > 0;
      const needsLineBreak = line !== "" && hasText && this.byteAt(stats.size - 1) !== NEWLINE;
      fs.appendFileSync(file, needsLineBreak ? `\n${line}` : line);
    } finally {
      fs.closeSync(file);
    }
  }

  /** Saves `line` in a note, which replaces the note `earlier` if there is one. Returns the note's path. */
  note(line: string, earlier: string | undefined): string | undefined {
    if (!this.keepsNotes) return undefined;
    const note = this.newNote();
    try {
      fs.writeFileSync(note, line, { mode: OWNER_ONLY, flag: "wx", flush: true });
      if (earlier) fs.renameSync(note, earlier);
    } catch (error) {
      this.discard(note);
      throw error;
    }
    return earlier ?? note;
  }

  discard(note: string | undefined): void {
    if (note) fs.rmSync(note, { force: true });
  }

  private newNote(): string {
    return `${this.path}.${this.processes.own}-${randomId()}.pending`;
  }

  /** Adds to the log the notes that were left by processes that have ended. */
  private adoptNotes(clock: Clock): void {
    const [folder, prefix] = [dirname(this.path), basename(this.path)];
    for (const name of fs.readdirSync(folder).filter((each) => each.startsWith(prefix))) {
      const owner = Number(NOTE.exec(name.slice(prefix.length))?.[1]);
      const stats = owner ? fs.statSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
      const age = clock.now() - (stats?.mtimeMs ?? 0);
      const inUse = owner !== this.processes.own && age < MAX_NOTE_AGE && this.processes.isRunning(owner, age);
      if (!stats || inUse) continue;
      const mine = this.newNote();
      try {
        fs.renameSync(join(folder, name), mine);
      } catch {
        // Another process that is starting got there first.
        continue;
      }
      const line = fs.readFileSync(mine, "utf8");
      // A write is sent only after its note is complete, so half a note means that nothing was sent.
      if (line.endsWith("\n")) this.append(line);
      this.discard(mine);
    }
  }

  private byteAt(position: number): number | undefined {
    const byte = Buffer.alloc(1);
    const file = fs.openSync(this.path, "r");
    fs.readSync(file, byte, 0, 1, position);
    fs.closeSync(file);
    return byte[0];
  }
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
