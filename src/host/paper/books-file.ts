/**
 * An account's books on disk: a header line, then one JSON line for each change, holding all of its entries. A line
 * counts once its newline is written, so a kill leaves a trade either whole or absent.
 */
import { appendFileSync, closeSync, fsync, fsyncSync, openSync, readFileSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { PaperSettings } from '../../protocol/paper.js';
import { Books } from './books.js';
import { BOOKS_FORMAT, BOOKS_VERSION, type Entry } from './entries.js';

const NEWLINE = 0x0a;
const FILE_MODE = 0o600;
/** Plain trading writes two entries for each one that lasts, so only repeated changes lead to a rewrite. */
const MAX_ENTRIES_PER_RECORD = 3;
const SPARE_ENTRIES = 1000;

const Header = z.object({
  format: z.literal(BOOKS_FORMAT),
  version: z.literal(BOOKS_VERSION, 'These books were written by another version of Fillgate.'),
  login: z.string(),
  settings: PaperSettings,
});

export class BooksFile {
  /** Open only between a change and the next flush, so an idle account holds none. */
  private descriptor: number | undefined;
  private flushing: Promise<void> | undefined;
  /** A write failed, so the file lacks something that memory has and may end in half a line. */
  private behind = false;
  private closed = false;

  private constructor(
    private readonly path: string,
    readonly books: Books,
    private entryCount: number,
  ) {}

  static create(path: string, books: Books): BooksFile {
    const file = new BooksFile(path, books, 0);
    books.takeUnsaved();
    file.rewrite();
    return file;
  }

  /** Drops a torn last line. Any other damage throws and leaves the file as it is. */
  static load(path: string): BooksFile {
    const bytes = readFileSync(path);
    let start = bytes.indexOf(NEWLINE) + 1;
    const { login, settings } = Header.parse(JSON.parse(bytes.toString('utf8', 0, start)));
    const books = new Books({ login, settings });

    let entryCount = 0;
    for (let end = bytes.indexOf(NEWLINE, start); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      const entries = JSON.parse(bytes.toString('utf8', start, end)) as Entry[];
      for (const entry of entries) books.apply(entry);
      entryCount += entries.length;
      start = end + 1;
    }
    if (start < bytes.length) truncateSync(path, start);
    return new BooksFile(path, books, entryCount);
  }

  get needsFlush(): boolean {
    return this.descriptor !== undefined || this.behind;
  }

  /** Once this returns, the entries outlive the process. They outlive the machine after the next `flush`. */
  append(entries: readonly Entry[]): void {
    if (this.closed) throw new Error('The paper books are closed.');
    if (this.behind) {
      this.rewrite();
      return;
    }
    try {
      this.descriptor ??= openSync(this.path, 'a', FILE_MODE);
      appendFileSync(this.descriptor, toLine(entries));
      this.entryCount += entries.length;
    } catch (error) {
      this.behind = true;
      throw error;
    }
  }

  /** One at a time: Windows cannot replace a file that an earlier flush still has open. */
  flush(): Promise<void> {
    return (this.flushing ??= this.syncOrCompact().finally(() => (this.flushing = undefined)));
  }

  async close(): Promise<void> {
    this.closed = true;
    // Whoever began that flush hears of its failure, and the next one makes up for it.
    await this.flushing?.catch(() => undefined);
    if (this.needsFlush) await this.flush();
  }

  private async syncOrCompact(): Promise<void> {
    if (this.behind || this.entryCount > MAX_ENTRIES_PER_RECORD * this.books.size + SPARE_ENTRIES) {
      this.rewrite();
      return;
    }
    const { descriptor } = this;
    if (descriptor === undefined) return;
    this.descriptor = undefined;
    try {
      await promisify(fsync)(descriptor);
    } catch (error) {
      // After a failed fsync the system may have dropped the pages, and a second one would not say so.
      this.behind = true;
      throw error;
    } finally {
      closeSync(descriptor);
    }
  }

  private rewrite(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.behind = true;

    const header = toLine({ format: BOOKS_FORMAT, version: BOOKS_VERSION, ...this.books.charter });
    const lines = Array.from(this.books.snapshot(), (entry) => toLine([entry]));
    writeFileAtomic.sync(this.path, Buffer.concat([header, ...lines]), { mode: FILE_MODE });
    syncFolder(dirname(this.path));
    this.entryCount = lines.length;
    this.behind = false;
  }
}

function toLine(value: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(value)}\n`);
}

/** Makes a rename last. Windows cannot open a folder for this. */
function syncFolder(path: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
