/** A trade's id, and its place in a list. */
import { createHash } from 'node:crypto';
import { encodeTime } from 'ulid';
import { firstIdAt } from '../platform/ids.js';
import type { Fill } from './fill.js';

const TICKET_DIGITS = 7;
const HASH_DIGITS = 9;
/** Puts an open trade before every closed one. It is over 4,000 years. */
const OPEN_AHEAD_MS = 2 ** 47;

const base32 = (value: bigint, digits: number) =>
  encodeTime(Number(BigInt.asUintN(5 * digits, value)), digits).toLowerCase();

/** It comes from the trade's first fill alone, so a record that is built again after a restore has the same ids. */
export function tradeIdOf(account: string, fill: Fill): string {
  return firstIdAt('trd', fill.at) + markOf(account, fill);
}

/** The time is not compared, since a fill's is corrected once the broker's clock is known. */
export function isIdFrom(id: string, account: string, fill: Fill): boolean {
  return id.endsWith(markOf(account, fill));
}

function markOf(account: string, { deal, effect }: Fill): string {
  const hash = createHash('sha256').update(`${account} ${deal.ticket} ${effect}`).digest().readBigUInt64BE();
  return base32(BigInt(deal.ticket), TICKET_DIGITS) + base32(hash, HASH_DIGITS);
}

/** Sorts closed trades by their end, and after them the open ones by their start. It is also a page's `next`. */
export function placeOf(id: string, openedAt: Date, closedAt: Date | null): string {
  return (
    firstPlaceAt(closedAt?.getTime() ?? openedAt.getTime() + OPEN_AHEAD_MS) + id.slice(-TICKET_DIGITS - HASH_DIGITS)
  );
}

/** Sorts before every trade that closed at or after this time. */
export function firstPlaceAt(atMs: number): string {
  return firstIdAt('trd', new Date(atMs));
}

export const FIRST_OPEN_PLACE = firstPlaceAt(OPEN_AHEAD_MS);
