import { sha256 } from '../../platform/secrets.js';

/** These fields say where a call goes and under which key, not what it trades. */
const NOT_THE_TRADE = ['account', 'idempotency_key'];

/**
 * A hash that is equal for two calls that ask for the same trade. It is stored, so a field added later must not change
 * old hashes.
 */
export function fingerprintOf(kind: string, fields: object): string {
  const stated = Object.entries(fields).filter(([name, value]) => value !== undefined && !NOT_THE_TRADE.includes(name));
  return sha256(JSON.stringify([kind, stated.sort(([a], [b]) => (a < b ? -1 : 1))]));
}
