/** From an instruction to the order that opens it: first whether it may, then where, and at last the order itself. */
import { toBrokerMs } from '../../trading/broker-time.js';
import type { ExitRules } from '../../trading/exit-rules.js';
import { snapToTick } from '../../trading/grid.js';
import type { IntentOf } from '../../trading/intent.js';
import {
  closingPrice,
  describeLevels,
  gain,
  priceLevels,
  priceOf,
  type Instrument,
  type Prices,
  type StatedLevels,
} from '../../trading/levels.js';
import { dealingPrice } from '../../trading/records.js';
import { riskDistance, withoutR, type WithoutR } from '../../trading/risk-multiples.js';
import { opposite, plainName, type PlaceableOrderType, type Side } from '../../trading/vocabulary.js';
import { mapName, tickerOf } from '../instructions/chart-name.js';
import {
  sideOfStance,
  type DeliverableEntry,
  type ModifyInstruction,
  type PendingEntry,
  type Protection,
} from '../instructions/instruction.js';
import { commentOf, slippageOf, type DeliveryJob } from '../instructions/job.js';
import type { Wording } from '../instructions/owner.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import { entryScopeOf } from '../instructions/scope.js';
import { laterMarks, voids, type WaitingEntry } from '../lanes/marks.js';
import type { Ownership } from '../lanes/ownership.js';
import type { PlannedStep } from '../steps/step.js';
import type { PlanContext } from './context.js';
import { pendingPrice, refuseLevels } from './levels.js';
import { refuseUnitOfEntry, refuseUnitOfLevels } from './wrong-unit.js';

/** Nodes' clocks may differ by this much. */
const MAX_AHEAD_MS = 60_000;

const NO_R = verdict('invalid_stops', 'A level in R needs a stop loss, since R is the distance to it.');

export function pendingEntryOf(instruction: DeliverableEntry): PendingEntry | undefined {
  return instruction.action === 'strategy' || instruction.action === 'copy' ? undefined : instruction.entry;
}

/** Null where it comes from the lane: for an add, and for a copy of no fill. */
export function sideOfEntry(instruction: DeliverableEntry): Side | null {
  if (instruction.action === 'strategy') return sideOfStance(instruction.position.to) ?? null;
  if (instruction.action !== 'copy') return instruction.side ?? null;
  return instruction.positions.find(({ id }) => id === instruction.fill?.position)?.side ?? null;
}

export function refuseUnreadable({ unreadable }: DeliverableEntry): Verdict | undefined {
  return unreadable === undefined ? undefined : verdict('invalid', `Nothing is opened. ${unreadable}`);
}

export function refusePastClosingTime({ closeAtMs = Infinity }: DeliverableEntry, nowMs: number): Verdict | undefined {
  if (nowMs < closeAtMs) return undefined;
  return verdict('stale', `Its closing time, ${new Date(closeAtMs).toISOString()}, has passed.`);
}

export function refuseWhenLate({ enterByMs }: DeliveryJob, nowMs: number): Verdict | undefined {
  if (nowMs <= enterByMs) return undefined;
  return verdict('stale', `Its age limit passed at ${new Date(enterByMs).toISOString()}, before it could be sent.`);
}

/** An entry that seems to arrive in the future would otherwise get that much more time than its age limit gives it. */
export function refuseOfUnknownAge({ firing }: DeliveryJob, nowMs: number): Verdict | undefined {
  if (firing.receivedMs - nowMs <= MAX_AHEAD_MS) return undefined;
  return verdict(
    'stale',
    "The gateway's clock is behind the time of its arrival, so its age is not known. Check the clock.",
  );
}

export function refuseWhenOvertaken(
  job: DeliveryJob,
  ownership: Ownership,
  entry: WaitingEntry,
  wording: Wording,
): Verdict | undefined {
  const later = laterMarks(ownership, job, entryScopeOf(job.instruction));
  const overtaking = later.find(({ firing }) => firing.id < job.firing.id);
  if (overtaking) {
    return verdict(
      'out_of_order',
      `It was fired before ${wording.instruction} ${overtaking.firing.id}, which arrived first.`,
    );
  }
  const exit = later.find((mark) => voids(mark, entry));
  if (!exit) return undefined;
  const came = `of ${wording.instruction} ${exit.firing.id} came while this entry was still waiting.`;
  const whyAll = 'None of it is opened, since it would be left whole. Send a new entry for what you still want.';
  return verdict('voided', exit.partial ? `The partial close ${came} ${whyAll}` : `The exit ${came}`);
}

export function refuseSymbol({ settings: { symbols } }: DeliveryJob, chartName: string, brokerName: string) {
  const names = [chartName, tickerOf(chartName), brokerName].map(mapName);
  if (!symbols || symbols.some((allowed) => names.includes(mapName(allowed)))) return undefined;
  return verdict('symbol_not_allowed', `${brokerName} is not among this target's symbols.`);
}

export interface EntryPlacement {
  type: PlaceableOrderType;
  /** Where it is expected to fill. */
  entry: number;
  terms: Pick<IntentOf<'place'>, 'price' | 'stoplimit' | 'type_time' | 'expiration'>;
  prices: Prices;
  /** What the instruction asks for, with each R as a distance. */
  protection: WithoutR<Protection>;
}

export function placeEntry(instruction: DeliverableEntry, side: Side, context: PlanContext): EntryPlacement | Verdict {
  const { instrument, quote } = context;
  const pending = pendingEntryOf(instruction);
  const placed = pending
    ? placePending(pending, side, context)
    : { type: side, entry: dealingPrice(side, quote), terms: {} };
  if (isVerdict(placed)) return placed;
  const protection = protectionAt(instruction, side, placed.entry, instrument);
  // Without an R the stop is checked by itself, since what is wrong with it is the cause.
  const stated = protection ?? { sl: instruction.sl };
  const prices = priceLevels(stated, side, placed.entry, instrument);
  const measuredFrom = pending ? placed.entry : closingPrice(side, quote);
  const refusal =
    refuseUnitOfLevels(stated, side, { from: placed.entry }, context) ??
    refuseLevels(prices, side, measuredFrom, instrument.spec);
  return refusal ?? (protection ? { ...placed, prices, protection } : NO_R);
}

/** With R counted from `entry`. Undefined if it uses R, and has no stop on the losing side of that price. */
export function protectionAt(
  { sl, tp, trailing, breakEven, closeAtMs }: Protection,
  side: Side,
  entry: number,
  instrument: Instrument,
): WithoutR<Protection> | undefined {
  const risk = riskDistance(side, entry, priceLevels({ sl }, side, entry, instrument).sl);
  return withoutR({ sl, tp, trailing, breakEven, closeAtMs }, risk);
}

export function placePending(
  entry: PendingEntry,
  side: Side,
  context: PlanContext,
): Omit<EntryPlacement, 'prices' | 'protection'> | Verdict {
  const { quote, instrument } = context;
  const toward = entry.type === 'limit' ? opposite(side) : side;
  const price =
    refuseUnitOfEntry(entry.at, toward, dealingPrice(side, quote), context) ??
    pendingPrice(entry, side, quote, instrument);
  if (typeof price !== 'number') return price;
  const lifetime = lifetimeOf(entry.expires, context);
  if (isVerdict(lifetime)) return lifetime;
  const stoplimit = entry.limit && snapToTick(entry.limit, instrument.spec);
  return { type: `${side}_${entry.type}`, entry: stoplimit ?? price, terms: { price, stoplimit, ...lifetime } };
}

export function lifetimeOf(
  expires: PendingEntry['expires'],
  { clock, nowMs }: PlanContext,
): EntryPlacement['terms'] | Verdict {
  if (expires === undefined || typeof expires === 'string') return { type_time: expires };
  const utcMs = 'afterS' in expires ? nowMs + expires.afterS * 1000 : expires.atUtcMs;
  if (utcMs <= nowMs) return verdict('invalid_entry', 'The time in `expires` has passed.');
  if (!clock) return verdict('invalid_entry', "The broker's clock is not measured yet, so `expires` cannot be a time.");
  return { type_time: 'specified', expiration: Math.ceil(toBrokerMs(utcMs, clock) / 1000) };
}

export function entryStep(
  job: DeliveryJob,
  symbol: string,
  volume: number,
  { type, terms, prices, protection }: EntryPlacement,
  levels_after_fill?: 'always',
): PlannedStep {
  const { sl, tp } = prices;
  const marks = { deviation: slippageOf(job), magic: job.settings.magic, comment: commentOf(job) };
  const details = [terms.price && `at ${terms.price}`, !levels_after_fill && describeLevels(prices)]
    .filter(Boolean)
    .join(', ');
  return {
    intent: { kind: 'place', symbol, type, volume, ...terms, sl, tp, levels_after_fill, ...marks },
    notAfterMs: Math.min(job.enterByMs, protection.closeAtMs ?? Infinity),
    what: `${type} ${volume} lots of ${plainName(symbol)}${details && ` (${details})`}`,
  };
}

/** The rules of the pending entry `key`, whose rungs keep their distance from `entry` unless `tp` states them as prices. */
export function rulesOnOrder(
  rules: ExitRules,
  { tp }: StatedLevels,
  order: { key: string; side: Side; entry: number },
  instrument: Instrument,
): ExitRules {
  const { ladder } = rules;
  if (!ladder || !Array.isArray(tp)) return rules;
  const { key, side, entry } = order;
  const fixed = tp.filter(({ unit }) => unit === 'price').map((rung) => priceOf(rung, side, entry, instrument));
  const rungs = ladder.rungs.map((rung) =>
    fixed.includes(rung.price) ? rung : { ...rung, distance: gain(side, entry, rung.price).toNumber() },
  );
  return { ...rules, ladder: { ...ladder, rungs, ofOrder: key } };
}

/** Only the rules that the instruction names: the others stay as they are. */
export function exitRulesOf(
  { trailing, breakEven, closeAtMs }: WithoutR<Pick<ModifyInstruction, keyof Protection>>,
  { rungs }: Prices,
  delivery: string,
): ExitRules {
  return {
    ...(trailing && { trailing: trailing === 'clear' ? null : trailing }),
    ...(breakEven && { breakEven: breakEven === 'clear' ? null : breakEven }),
    ...(closeAtMs && { closeAtMs: closeAtMs === 'clear' ? null : closeAtMs }),
    ...(rungs && { ladder: rungs.length > 0 ? { id: delivery, rungs } : null }),
  };
}
