import fs from 'node:fs';
import { dirname } from 'node:path';
import { PRIVATE_FILE, syncFolder, writeAt } from './durable-file.js';
import { checkedLine, checkedText, splitLines } from './records.js';

/** Enough for several hundred exits. */
export const RESERVE_BYTES = 1024 * 1024;

/** The end of a log: its lines from byte `offset` on. */
export interface Overflow {
  offset: number;
  lines: Buffer[];
}

/**
 * A file of zeros, written while there is room, that takes the end of the journal when the journal itself cannot.
 *
 * It is overwritten in place, which needs no free space. Deleting a file to make room would not do: whatever filled the
 * disk would take that room too. In use, its first line is the offset at which the rest continues the journal.
 */
export class Reserve {
  private readonly fd: number;
  /** Beyond this offset the file holds only zeros. */
  private usedBytes: number;
  /** How many of the overflow's lines it holds. */
  private stored: { lines: number; bytes: number } | undefined;

  /** What an earlier run left in the file. It ends at the first torn line, which was never synced. */
  static read(path: string): Overflow | undefined {
    if (!fs.existsSync(path)) return undefined;
    const all = splitLines(fs.readFileSync(path)).lines;
    const torn = all.findIndex((line) => checkedText(line) === undefined);
    const [first, ...lines] = torn < 0 ? all : all.slice(0, torn);
    return first && { offset: Number(checkedText(first)), lines };
  }

  constructor(path: string) {
    this.fd = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT, PRIVATE_FILE);
    syncFolder(dirname(path));
    const content = fs.readFileSync(this.fd);
    this.usedBytes = content.equals(Buffer.alloc(content.length)) ? 0 : content.length;
  }

  /** Until `clear`, each call must give the same overflow, or the same with more lines. */
  store({ offset, lines }: Overflow): void {
    const { stored } = this;
    const at = stored?.bytes ?? 0;
    const added = Buffer.concat(stored ? lines.slice(stored.lines) : [checkedLine(String(offset)), ...lines]);
    if (added.length === 0) return;
    // A failed sync may drop any of the pages, so after one they are all written again.
    this.stored = undefined;
    this.usedBytes = Math.max(this.usedBytes, at + added.length + 1);
    // The zero byte separates them from any lines left by an earlier overflow.
    writeAt(this.fd, Buffer.concat([added, Buffer.alloc(1)]), at);
    fs.fdatasyncSync(this.fd);
    this.stored = { lines: lines.length, bytes: at + added.length };
  }

  /** Call it once the journal itself has the reserve's lines. */
  clear(): void {
    if (this.usedBytes === 0) return;
    this.stored = undefined;
    // The first line is erased first. If a crash left it without all the others, the journal would lose lines.
    for (const bytes of [1, Math.min(this.usedBytes, fs.fstatSync(this.fd).size)]) {
      writeAt(this.fd, Buffer.alloc(bytes), 0);
      fs.fdatasyncSync(this.fd);
    }
    this.usedBytes = 0;
  }

  /** Grows it to its full size. On a disk with less room it keeps what it gets, and throws. */
  fill(): void {
    const { size } = fs.fstatSync(this.fd);
    if (size >= RESERVE_BYTES) return;
    writeAt(this.fd, Buffer.alloc(RESERVE_BYTES - size), size);
    fs.fdatasyncSync(this.fd);
  }

  close(): void {
    fs.closeSync(this.fd);
  }
}
