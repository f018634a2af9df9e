import fs from 'node:fs';
import { JournalIndex } from './journal-index.js';
import { decodeRecord, JOURNAL_VERSION, splitLines } from './records.js';
import type { Overflow } from './reserve.js';

export interface Replay {
  id: string;
  index: JournalIndex;
  /** Of the file: up to the end of the last whole record, or to where the overflow takes over. */
  sizeBytes: number;
  torn: boolean;
}

/**
 * Reads a journal back. A crash can tear the last line, but then that line was not synced, and nothing was sent or
 * answered on the basis of it. Damage anywhere else may hide an order that was sent.
 */
export async function replay(path: string, overflow?: Overflow): Promise<Replay> {
  const index = new JournalIndex();
  let id: string | undefined;
  let sizeBytes = 0;
  let wholeLines = 0;
  let torn = false;

  for await (const line of readLines(path, overflow?.offset)) {
    if (torn) throw damaged(path, wholeLines + 1);
    const record = decodeRecord(line);
    if (!record) {
      torn = true;
      continue;
    }
    if ((record.type === 'journal') !== (wholeLines === 0)) throw damaged(path, wholeLines + 1);
    if (record.type === 'journal') {
      if (record.version !== JOURNAL_VERSION) throw tooNew(path, record.version);
      id = record.id;
    }
    index.apply(record, { offset: sizeBytes, bytes: line.length });
    sizeBytes += line.length;
    wholeLines += 1;
  }

  if (id === undefined) throw damaged(path, 1);
  if (overflow && overflow.offset !== sizeBytes) throw damaged(path, wholeLines + 1);
  let offset = sizeBytes;
  for (const line of overflow?.lines ?? []) {
    const record = decodeRecord(line);
    if (record) index.apply(record, { offset, bytes: line.length });
    offset += line.length;
  }
  return { id, index, sizeBytes, torn };
}

/** Each line with its line feed; the last may lack one. */
async function* readLines(path: string, sizeBytes = Infinity): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of fs.createReadStream(path, { end: sizeBytes - 1 }) as AsyncIterable<Buffer>) {
    const split = splitLines(Buffer.concat([rest, chunk]));
    yield* split.lines;
    ({ rest } = split);
  }
  if (rest.length > 0) yield rest;
}

function damaged(path: string, line: number): Error {
  return new Error(
    `The journal ${path} is damaged at line ${line}, so the host cannot tell which orders it has sent. ` +
      'Check the disk, then move the file away to start with a new journal. Do not put an older copy in its place. ' +
      "Gateways will settle their open requests from the broker's history.",
  );
}

function tooNew(path: string, version: number): Error {
  return new Error(
    `The journal ${path} has version ${version}, and this host reads version ${JOURNAL_VERSION}. Upgrade the host.`,
  );
}
