import fs from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { demandRoom } from './disk.js';
import { draftOf, PRIVATE_FILE, syncFolder, writeAt } from './durable-file.js';
import type { Reserve } from './reserve.js';

const LINES_PER_COPY = 500;

/** Where a line lies. Compaction moves the line and updates `offset`. */
export interface Span {
  offset: number;
  readonly bytes: number;
}

/** Why the file takes no lines at the moment. */
export interface WriteFailure {
  error: unknown;
  /** Whether the reserve takes them instead. */
  reserved: boolean;
}

/**
 * A file of lines that is only ever appended to, with group commit.
 *
 * Lines stay in memory until they are synced. After a failed write or sync the kernel may have dropped their pages, and
 * would report the next sync as a success. So from then on they go to the reserve, until `recover` has written them all
 * again, at the same offsets.
 */
export class LogFile {
  failure: WriteFailure | undefined;
  private fd: number | undefined;
  private closed = false;
  private syncedBytes: number;
  /** The lines from `syncedBytes` on, by offset. */
  private readonly unsynced = new Map<number, Buffer>();
  private nextSync: Promise<void> | undefined;
  /**
   * Syncs, recoveries, the swap that ends a compaction, and closing take turns: each needs the descriptor to stay as it
   * is.
   */
  private readonly inTurn = pLimit(1);
  private appendedWhileCompacting: Span[] | undefined;

  /**
   * Cuts off whatever follows `sizeBytes`, and makes durable what a killed predecessor left in the page cache.
   * `overflow` is what that one left in the reserve.
   */
  constructor(
    private readonly path: string,
    public sizeBytes: number,
    overflow: readonly Buffer[],
    private readonly reserve: Reserve,
    private readonly failureChanged: () => void,
  ) {
    this.fd = fs.openSync(path, 'r+');
    fs.ftruncateSync(this.fd, sizeBytes);
    fs.fdatasyncSync(this.fd);
    this.syncedBytes = sizeBytes;
    for (const line of overflow) this.remember(line);
  }

  /** On return the line survives the death of this process, unless there is a `failure` that is not `reserved`. */
  append(line: Buffer): Span {
    const span = this.remember(line);
    this.appendedWhileCompacting?.push(span);
    if (this.failure) this.overflow(this.failure.error);
    else this.attempt(() => writeAt(this.descriptor(), line, span.offset));
    return span;
  }

  /** Resolves once every line appended so far survives a power cut. Callers who wait together share one sync. */
  async sync(): Promise<void> {
    if (!this.failure && this.unsynced.size > 0) await (this.nextSync ??= this.inTurn(() => this.syncNow()));
    if (this.failure?.reserved === false)
      throw new Error('The journal cannot be written.', { cause: this.failure.error });
  }

  /** Ends a failure if the disk works again, and finds a full disk before a write does. */
  recover(): Promise<void> {
    return this.inTurn(() => {
      if (this.closed) return;
      this.attempt(() => {
        if (this.fd === undefined) this.reopen();
        demandRoom(dirname(this.path));
        if (this.failure) this.rewriteUnsynced();
      });
    });
  }

  /** Writes what the reserve holds to the file, and empties the reserve. It must come before the first append. */
  takeOverReserve(): void {
    this.attempt(() => this.rewriteUnsynced());
  }

  read({ offset, bytes }: Span): Buffer {
    const remembered = this.unsynced.get(offset);
    if (remembered) return remembered;
    const line = Buffer.alloc(bytes);
    if (fs.readSync(this.descriptor(), line, 0, bytes, offset) < bytes) throw new Error('The journal was cut short.');
    return line;
  }

  /** Replaces the file with these lines and any appended meanwhile. Only the last step holds up an append. */
  async compact(keep: Span[]): Promise<void> {
    const kept = keep.toSorted((a, b) => a.offset - b.offset);
    const appended: Span[] = (this.appendedWhileCompacting = []);
    try {
      await this.writeDraft(kept);
      await this.inTurn(() => this.adoptDraft(kept, appended));
    } finally {
      this.appendedWhileCompacting = undefined;
      await rm(draftOf(this.path), { force: true });
    }
  }

  async close(): Promise<void> {
    // A failure was reported when it happened.
    await this.sync().catch(() => undefined);
    await this.inTurn(() => {
      if (this.closed) return;
      this.closed = true;
      if (this.fd !== undefined) fs.closeSync(this.fd);
      this.fd = undefined;
      this.reserve.close();
    });
  }

  private remember(line: Buffer): Span {
    const span = { offset: this.sizeBytes, bytes: line.length };
    this.unsynced.set(span.offset, line);
    this.sizeBytes += line.length;
    return span;
  }

  private async syncNow(): Promise<void> {
    // A line appended from here on may miss this sync, so its writer must queue another.
    this.nextSync = undefined;
    if (this.failure) return;
    const { sizeBytes } = this;
    const error = await new Promise((resolve) => fs.fdatasync(this.descriptor(), resolve));
    if (error) this.overflow(error);
    else this.noteSynced(sizeBytes);
  }

  private noteSynced(sizeBytes: number): void {
    // The reserve has begun at the old offset, and must go on from there.
    if (this.failure) return;
    this.syncedBytes = sizeBytes;
    for (const offset of this.unsynced.keys()) if (offset < sizeBytes) this.unsynced.delete(offset);
  }

  private attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.overflow(error);
    }
  }

  private overflow(error: unknown): void {
    let reserved = true;
    try {
      // Throws if a compaction is unfinished. It could still be undone, which would make the offset wrong.
      this.descriptor();
      this.reserve.store({ offset: this.syncedBytes, lines: [...this.unsynced.values()] });
    } catch {
      reserved = false;
    }
    this.failure = { error, reserved };
    if (!this.closed) this.failureChanged();
  }

  private rewriteUnsynced(): void {
    writeAt(this.descriptor(), Buffer.concat([...this.unsynced.values()]), this.syncedBytes);
    fs.fdatasyncSync(this.descriptor());
    this.reserve.clear();
    this.failure = undefined;
    this.noteSynced(this.sizeBytes);
    this.failureChanged();
  }

  private async writeDraft(spans: Span[]): Promise<void> {
    const draft = await open(draftOf(this.path), 'w', PRIVATE_FILE);
    try {
      for (let from = 0; from < spans.length; from += LINES_PER_COPY) {
        await draft.writeFile(this.readAll(spans.slice(from, from + LINES_PER_COPY)));
      }
      await draft.datasync();
    } finally {
      await draft.close();
    }
  }

  /** Synchronous, so that no append falls between the two files. */
  private adoptDraft(kept: Span[], appended: Span[]): void {
    if (this.failure) throw new Error('The reserve continues the old file.', { cause: this.failure.error });
    fs.appendFileSync(draftOf(this.path), this.readAll(appended), { flush: true });

    // Windows does not replace a file that is open.
    fs.closeSync(this.descriptor());
    this.fd = undefined;
    try {
      fs.renameSync(draftOf(this.path), this.path);
      this.sizeBytes = 0;
      for (const span of [...kept, ...appended]) {
        span.offset = this.sizeBytes;
        this.sizeBytes += span.bytes;
      }
      this.syncedBytes = this.sizeBytes;
      this.unsynced.clear();
    } finally {
      this.attempt(() => this.reopen());
    }
  }

  private reopen(): void {
    syncFolder(dirname(this.path));
    this.fd = fs.openSync(this.path, 'r+');
  }

  private readAll(spans: Span[]): Buffer {
    return Buffer.concat(spans.map((span) => this.read(span)));
  }

  private descriptor(): number {
    if (this.fd === undefined) throw new Error('The journal is closed.');
    return this.fd;
  }
}
