/** What one look at a leader has read. */
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { toUtcMs, type BrokerClock } from '../../trading/broker-time.js';
import type { AccountInfo, Deal, Position, SymbolSpec, Tick, Ticket } from '../../trading/records.js';

export interface Market {
  spec: SymbolSpec;
  tick?: Tick;
}

export interface LeaderReading {
  /** Taken after everything else was read. */
  nowMs: number;
  clock: BrokerClock | null;
  info: AccountInfo | null;
  positions: readonly Position[];
  /** By identifier, for the positions whose lots have changed. Empty where the history could not be read. */
  deals: ReadonlyMap<Ticket, readonly Deal[]>;
  /** For the symbols in which something may be opened, as far as they could be read. */
  markets: ReadonlyMap<string, Market>;
  /** Fillgate's latest entries on the leader. Read only if a fill does not say who made it. */
  requests: readonly StoredRequest[];
}

/**
 * When the leader's broker did something, in UTC. The measured clock and the broker's last price each give a time, and
 * the earlier one counts, so that nothing seems younger than it is. Undefined if there is neither.
 */
export function madeAtMs(brokerMsc: number, symbol: string, reading: LeaderReading): number | undefined {
  const { nowMs, clock, markets } = reading;
  const tick = markets.get(symbol)?.tick;
  if (!clock && !tick) return undefined;
  return Math.min(nowMs, clock ? toUtcMs(brokerMsc, clock) : nowMs, tick ? nowMs - (tick.time_msc - brokerMsc) : nowMs);
}
