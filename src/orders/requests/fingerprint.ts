import { sha256 } from '../../platform/secrets.js';

/** They say who asks and how, not what for. */
const NOT_THE_TRADE = ['account', 'idempotency_key'];

/** The same for two calls that ask for the same trade. Stored, so a field added later must not change old values. */
export function fingerprintOf(kind: string, fields: object): string {
  const stated = Object.entries(fields).filter(([name, value]) => value !== undefined && !NOT_THE_TRADE.includes(name));
  return sha256(JSON.stringify([kind, stated.sort(([a], [b]) => (a < b ? -1 : 1))]));
}
