import { randomBytes } from 'node:crypto';
import { decodeTime, encodeTime, monotonicFactory } from 'ulid';
import { Clock } from '../clock/clock.js';

type Prefix =
  | 'acc'
  | 'alr'
  | 'aud'
  | 'chn'
  | 'cmp'
  | 'con'
  | 'cpr'
  | 'cpy'
  | 'ent'
  | 'evt'
  | 'msg'
  | 'opk'
  | 'dlv'
  | 'hk'
  | 'host'
  | 'ins'
  | 'key'
  | 'lnk'
  | 'ntc'
  | 'nte'
  | 'req'
  | 'rvw'
  | 'ses'
  | 'swp'
  | 'trd'
  | 'trg'
  | 'usr'
  | 'ws';

let entropy = Buffer.alloc(0);
let used = 0;

/** ulid's own source asks the system for each character, which costs more than a database read. */
function random(): number {
  if (used === entropy.length) [entropy, used] = [randomBytes(4096), 0];
  return entropy.readUInt8(used++) / 256;
}

let nextUlid = monotonicFactory(random);

/** Ids never go back in time, even if the clock does. A test that starts on another clock calls this. */
export function forgetLastId(): void {
  nextUlid = monotonicFactory(random);
}

/** Ids sort by the time they were made, so lists are paged by id. */
export function newId(prefix: Prefix): string {
  return `${prefix}_${nextUlid(Clock.nowMs()).toLowerCase()}`;
}

/**
 * Makes ids that rise, all above `last` and whatever else its maker made, even if that one's clock is ahead of ours.
 * They share one millisecond.
 */
export function idsAfter(last: string | undefined): (prefix: Prefix) => string {
  const lastMs = last === undefined ? 0 : timeOf(last).getTime();
  const timeMs = Math.max(Clock.nowMs(), lastMs + 1);
  const next = monotonicFactory(random);
  return (prefix) => `${prefix}_${next(timeMs).toLowerCase()}`;
}

export function timeOf(id: string): Date {
  return new Date(decodeTime(id.slice(id.indexOf('_') + 1).toUpperCase()));
}

/** Sorts before every id made at or after `time`. */
export function firstIdAt(prefix: Prefix, time: Date): string {
  return `${prefix}_${encodeTime(time.getTime()).toLowerCase()}`;
}

export function isId(prefix: Prefix, text: unknown): text is string {
  return typeof text === 'string' && text.startsWith(`${prefix}_`) && /^[a-z]+_[0-9a-z]{26}$/.test(text);
}
