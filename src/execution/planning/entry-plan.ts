/** From an alert to the order that opens it: first whether it may, then where, and at last the order itself. */
import { toBrokerMs, type BrokerClock } from '../../trading/broker-time.js';
import { snapToTick } from '../../trading/grid.js';
import type { IntentOf } from '../../trading/intent.js';
import { dealingPrice } from '../../trading/records.js';
import { opposite, plainName, type PlaceableOrderType, type Side } from '../../trading/vocabulary.js';
import type { Book, Management } from '../lanes/lanes.js';
import { laterMarks, voids, type WaitingEntry } from '../lanes/marks.js';
import { entryScopeOf } from '../instructions/scope.js';
import { mapName } from '../instructions/chart-name.js';
import { tickerOf, type EntryMessage, type ModifyMessage, type PendingEntry } from '../instructions/instruction.js';
import { commentOf, slippageOf, type Job } from './job.js';
import {
  closingPrice,
  describeLevels,
  pendingPrice,
  priceLevels,
  refuseLevels,
  type Instrument,
  type Prices,
  type Quote,
} from './levels.js';
import { isVerdict, verdict, type Verdict } from './reasons.js';
import type { PlannedStep } from './step.js';
import { refuseUnitOfEntry, refuseUnitOfLevels } from './wrong-unit.js';

export function pendingEntryOf(message: EntryMessage): PendingEntry | undefined {
  return message.action === 'strategy' ? undefined : message.entry;
}

export function refuseUnreadable({ unreadable }: EntryMessage): Verdict | undefined {
  return unreadable === undefined ? undefined : verdict('invalid', `Nothing is opened. ${unreadable}`);
}

export function refuseWhenLate({ enterByMs }: Job, nowMs: number): Verdict | undefined {
  if (nowMs <= enterByMs) return undefined;
  return verdict('stale', `Its age limit passed at ${new Date(enterByMs).toISOString()}, before it could be sent.`);
}

export function refuseWhenOvertaken(job: Job, book: Book, entry: WaitingEntry): Verdict | undefined {
  const later = laterMarks(book, { ...entryScopeOf(job.message), hook: job.hook, firing: job.firing });
  const overtaking = later.find(({ firing }) => firing.alert < job.firing.alert);
  if (overtaking) {
    return verdict('out_of_order', `It was fired before alert ${overtaking.firing.alert}, which arrived first.`);
  }
  const exit = later.find((mark) => voids(mark, entry));
  if (!exit) return undefined;
  const came = `of alert ${exit.firing.alert} came while this entry was still waiting.`;
  const whyAll = 'None of it is opened, since it would be left whole. Send a new entry for what you still want.';
  return verdict('voided', exit.partial ? `The partial close ${came} ${whyAll}` : `The exit ${came}`);
}

export function refuseSymbol({ settings: { symbols } }: Job, chartName: string, brokerName: string) {
  const names = [chartName, tickerOf(chartName), brokerName].map(mapName);
  if (!symbols || symbols.some((allowed) => names.includes(mapName(allowed)))) return undefined;
  return verdict('symbol_not_allowed', `${brokerName} is not among this target's \`symbols\`.`);
}

export interface Placement {
  type: PlaceableOrderType;
  /** Where it is expected to fill. */
  entry: number;
  terms: Pick<IntentOf<'place'>, 'price' | 'stoplimit' | 'type_time' | 'expiration'>;
  prices: Prices;
}

export interface Market {
  instrument: Instrument;
  quote: Quote;
  clock: BrokerClock | null;
  nowMs: number;
}

export function placeEntry(message: EntryMessage, side: Side, market: Market): Placement | Verdict {
  const { instrument, quote } = market;
  const pending = pendingEntryOf(message);
  const placed = pending
    ? placePending(pending, side, market)
    : { type: side, entry: dealingPrice(side, quote), terms: {} };
  if (isVerdict(placed)) return placed;
  const prices = priceLevels(message, side, placed.entry, instrument);
  const measuredFrom = pending ? placed.entry : closingPrice(side, quote);
  const refusal =
    refuseUnitOfLevels(message, side, { from: placed.entry }, instrument) ??
    refuseLevels(prices, side, measuredFrom, instrument.spec);
  return refusal ?? { ...placed, prices };
}

export function placePending(entry: PendingEntry, side: Side, market: Market): Omit<Placement, 'prices'> | Verdict {
  const { quote, instrument } = market;
  const toward = entry.type === 'limit' ? opposite(side) : side;
  const price =
    refuseUnitOfEntry(entry.at, toward, dealingPrice(side, quote), instrument) ??
    pendingPrice(entry, side, quote, instrument);
  if (typeof price !== 'number') return price;
  const lifetime = lifetimeOf(entry.expires, market);
  if (isVerdict(lifetime)) return lifetime;
  const stoplimit = entry.limit && snapToTick(entry.limit, instrument.spec);
  return { type: `${side}_${entry.type}`, entry: stoplimit ?? price, terms: { price, stoplimit, ...lifetime } };
}

export function lifetimeOf(expires: PendingEntry['expires'], { clock, nowMs }: Market): Placement['terms'] | Verdict {
  if (expires === undefined || typeof expires === 'string') return { type_time: expires };
  const utcMs = 'afterS' in expires ? nowMs + expires.afterS * 1000 : expires.atUtcMs;
  if (utcMs <= nowMs) return verdict('invalid_entry', 'The time in `expires` has passed.');
  if (!clock) return verdict('invalid_entry', "The broker's clock is not measured yet, so `expires` cannot be a time.");
  return { type_time: 'specified', expiration: Math.ceil(toBrokerMs(utcMs, clock) / 1000) };
}

export function entryStep(
  job: Job,
  symbol: string,
  volume: number,
  { type, terms, prices }: Placement,
  levels_after_fill?: 'always',
): PlannedStep {
  const { sl, tp } = prices;
  const marks = { deviation: slippageOf(job), magic: job.settings.magic, comment: commentOf(job) };
  const details = [terms.price && `at ${terms.price}`, !levels_after_fill && describeLevels(prices)]
    .filter(Boolean)
    .join(', ');
  return {
    intent: { kind: 'place', symbol, type, volume, ...terms, sl, tp, levels_after_fill, ...marks },
    notAfterMs: job.enterByMs,
    what: `${type} ${volume} lots of ${plainName(symbol)}${details && ` (${details})`}`,
  };
}

/** Only what the alert names: the rest stays as it is. */
export function managementFor(message: EntryMessage | ModifyMessage, { rungs }: Prices, delivery: string): Management {
  const { trailing, breakEven } = message;
  return {
    ...(trailing && { trailing: trailing === 'clear' ? null : trailing }),
    ...(breakEven && { breakEven: breakEven === 'clear' ? null : breakEven }),
    ...(rungs && { ladder: rungs.length > 0 ? { id: delivery, rungs } : null }),
  };
}
