import fs from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { draftOf, PRIVATE_FILE, syncFolder } from './durable-file.js';
import { LINE_FEED } from './records.js';

const LINES_PER_COPY = 500;

/** Where a line lies. Compaction moves the line and updates `offset`. */
export interface Span {
  offset: number;
  readonly bytes: number;
}

/** Each line with its line feed; the last may lack one. */
export async function* readLines(path: string): AsyncGenerator<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const chunk of fs.createReadStream(path) as AsyncIterable<Buffer>) {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(LINE_FEED); end >= 0; end = rest.indexOf(LINE_FEED)) {
      yield rest.subarray(0, end + 1);
      rest = rest.subarray(end + 1);
    }
  }
  if (rest.length > 0) yield rest;
}

/**
 * A file of lines that is only ever appended to, with group commit.
 *
 * After one failed write or sync it takes no more. The kernel may have dropped the pages that it could not write, and
 * would report the next sync as a success.
 */
export class LogFile {
  private fd: number | undefined;
  private failure: Error | undefined;
  private linesWritten = 0;
  private linesSynced = 0;
  private nextSync: Promise<void> | undefined;
  /** Syncs, the swap that ends a compaction, and closing take turns: each needs the descriptor to stay as it is. */
  private readonly inTurn = pLimit(1);
  private appendedWhileCompacting: Span[] | undefined;

  /** Cuts off whatever follows `sizeBytes`, and makes durable what a killed predecessor left in the page cache. */
  constructor(
    private readonly path: string,
    public sizeBytes: number,
    private readonly onFailure: (error: Error) => void,
  ) {
    this.fd = fs.openSync(path, 'r+');
    fs.ftruncateSync(this.fd, sizeBytes);
    fs.fdatasyncSync(this.fd);
  }

  get writable(): boolean {
    return !this.failure && this.fd !== undefined;
  }

  /** On return the line survives the death of this process, unless `writable` has turned false. */
  append(line: Buffer): Span {
    const span = { offset: this.sizeBytes, bytes: line.length };
    if (!this.writable) return span;
    try {
      const written = fs.writeSync(this.descriptor(), line, 0, line.length, span.offset);
      if (written < line.length) throw new Error('The disk took only part of a record.');
      this.sizeBytes += line.length;
      this.linesWritten += 1;
      this.appendedWhileCompacting?.push(span);
    } catch (error) {
      this.fail(error);
    }
    return span;
  }

  /** Resolves once every line appended so far survives a power cut. Callers who wait together share one sync. */
  sync(): Promise<void> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.writable && this.linesSynced === this.linesWritten) return Promise.resolve();
    this.nextSync ??= this.inTurn(() => this.syncNow());
    return this.nextSync;
  }

  read({ offset, bytes }: Span): Buffer {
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
      if (this.fd !== undefined) fs.closeSync(this.fd);
      this.fd = undefined;
    });
  }

  private async syncNow(): Promise<void> {
    // A line appended from here on may miss this sync, so its writer must queue another.
    this.nextSync = undefined;
    if (this.failure) throw this.failure;
    const lines = this.linesWritten;
    await new Promise<void>((resolve, reject) => {
      fs.fdatasync(this.descriptor(), (error) => {
        if (error) reject(this.fail(error));
        else resolve();
      });
    });
    this.linesSynced = lines;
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
    if (this.failure) throw this.failure;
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
    } finally {
      this.reopen();
    }
  }

  private reopen(): void {
    try {
      this.fd = fs.openSync(this.path, 'r+');
      syncFolder(dirname(this.path));
    } catch (error) {
      this.fail(error);
    }
  }

  private readAll(spans: Span[]): Buffer {
    return Buffer.concat(spans.map((span) => this.read(span)));
  }

  private descriptor(): number {
    if (this.fd === undefined) throw new Error('The journal is closed.');
    return this.fd;
  }

  private fail(cause: unknown): Error {
    if (!this.failure) {
      this.failure = new Error('The journal cannot be written.', { cause });
      this.onFailure(this.failure);
    }
    return this.failure;
  }
}
