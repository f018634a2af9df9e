/**
 * The journal's format: one record to a line, as `CRC32 JSON`. Released hosts have written it: change it by version.
 */
import { crc32 } from 'node:zlib';
import type { SendOutcome } from '../../protocol/send.js';

export const JOURNAL_VERSION = 1;

interface HeaderRecord {
  type: 'journal';
  version: number;
  id: string;
}

/**
 * All that is known of a request; its last record is the one that counts. The record written before `order_send` says
 * `silent`, because that is the truth if the host dies before it writes another.
 */
export interface RequestRecord {
  type: 'request';
  account: string;
  request: string;
  /** The hash of the request's idempotency key. Null for a refused request, whose key stays free. */
  keyHash: string | null;
  fingerprint?: string;
  atMs: number;
  outcome: SendOutcome;
}

export type JournalRecord =
  | HeaderRecord
  | RequestRecord
  | { type: 'bar'; account: string; request: string; atMs: number }
  | { type: 'epoch'; account: string; epoch: number; lifted?: true }
  | { type: 'forget'; account: string; requests: string[] };

const LINE_FEED = 0x0a;
const CHECKSUM_DIGITS = 8;

export function encodeRecord(record: JournalRecord): Buffer {
  return checkedLine(JSON.stringify(record));
}

export function decodeRecord(line: Buffer): JournalRecord | undefined {
  const json = checkedText(line);
  return json === undefined ? undefined : (JSON.parse(json) as JournalRecord);
}

export function checkedLine(text: string): Buffer {
  return Buffer.from(`${checksum(text)} ${text}\n`);
}

/** Undefined unless the line is whole, with its line feed, and just as it was written. */
export function checkedText(line: Buffer): string | undefined {
  const text = line.subarray(CHECKSUM_DIGITS + 1, -1);
  const whole = text.length > 0 && line.at(-1) === LINE_FEED;
  const intact = whole && line.toString('latin1', 0, CHECKSUM_DIGITS + 1) === `${checksum(text)} `;
  return intact ? text.toString() : undefined;
}

/** Each line with its line feed, and what follows the last. */
export function splitLines(bytes: Buffer): { lines: Buffer[]; rest: Buffer } {
  const lines: Buffer[] = [];
  let rest = bytes;
  for (let end = rest.indexOf(LINE_FEED); end >= 0; end = rest.indexOf(LINE_FEED)) {
    lines.push(rest.subarray(0, end + 1));
    rest = rest.subarray(end + 1);
  }
  return { lines, rest };
}

function checksum(json: string | Buffer): string {
  return crc32(json).toString(16).padStart(CHECKSUM_DIGITS, '0');
}
