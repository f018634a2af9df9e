/** From a call's words to the instruction that execution carries out. */
import {
  MAX_EXPIRY_S,
  type ModifyInstruction,
  type OpenInstruction,
  type PendingEntry,
  type Protection,
} from '../../execution/instructions/instruction.js';
import { isSpan, readFutureTimeMs } from '../../platform/api/future-time.js';
import { invalidField } from '../../platform/errors.js';
import { compact } from '../../trading/compact.js';
import type { BreakEven, Trailing } from '../../trading/exit-rules.js';
import { DISTANCE_UNITS, LEVEL_UNITS, partLeftBy, type Distance, type Level, type Rung } from '../../trading/levels.js';
import type { Size } from '../../trading/sizing.js';
import type { ChangeWords, OpenWords } from './fields.js';

export type ProtectionChange = Pick<ModifyInstruction, keyof Protection>;

/** When the words are read, and the path of the object that holds them, such as `then.`, for refusals. */
export interface Reading {
  nowMs: number;
  within?: string;
  /** The words take effect at a moment that is not known yet, so "in 2 hours" has nothing to count from. */
  startsLater?: boolean;
}

type LevelWords = Partial<Record<Level<'r'>['unit'], number>> & { buffer_pips?: number };

/** Throws `invalid_request` for what the schema cannot see: words that contradict one another, or a time that has passed. */
export function openInstruction(words: OpenWords, reading: Reading): OpenInstruction {
  const { symbol, side, tag, entry, sl, tp, trailing, break_even, close_at } = words;
  const refuse = (field: string, problem: string) => invalidField(`${reading.within ?? ''}${field}`, problem);
  if (words.lots === undefined && !words.risk) throw refuse('lots', 'is required, unless risk is given');
  if (words.lots !== undefined && words.risk) throw refuse('risk', 'cannot be given together with lots');
  if (words.risk && !sl) throw refuse('sl', 'is required with risk: the size is worked out from the loss at the stop');
  const inR = [...(tp ?? []), trailing?.distance, trailing?.start, break_even?.trigger].some((level) => level?.r);
  if (inR && !sl) throw refuse('sl', 'is required with a level in r: R is the distance to the stop');
  return compact({
    action: 'open',
    symbol,
    side,
    tag,
    size: sizeOf(words),
    entry: entry && entryOf(entry, reading),
    sl: sl && stopOf(sl, reading),
    tp: tp && targetOf(tp),
    trailing: trailing && trailingOf(trailing),
    breakEven: break_even && breakEvenOf(break_even),
    closeAtMs: close_at === undefined ? undefined : momentOf('close_at', close_at, reading),
  });
}

/** Empty if the words change nothing. */
export function protectionChangeOf(words: ChangeWords, reading: Reading): ProtectionChange {
  const { sl, tp, trailing, break_even, close_at } = words;
  return compact({
    sl: sl && (sl.clear ? 'clear' : stopOf(sl, reading)),
    tp: tp && (tp.length === 0 ? 'clear' : targetOf(tp)),
    trailing: trailing && (trailing.distance ? trailingOf({ ...trailing, distance: trailing.distance }) : 'clear'),
    breakEven: break_even && (break_even.clear ? 'clear' : breakEvenOf(break_even)),
    closeAtMs: close_at === undefined || close_at === 'clear' ? close_at : momentOf('close_at', close_at, reading),
  });
}

/** A moment within the coming year. */
export function momentOf(field: string, text: string, { nowMs, within = '', startsLater }: Reading): number {
  if (startsLater && isSpan(text))
    throw invalidField(within + field, 'needs a time of day, since it is not known when the trigger fires');
  const atMs = readFutureTimeMs(text, nowMs) ?? 0;
  if (atMs <= nowMs) {
    const [meant, now] = [new Date(atMs).toISOString(), new Date(nowMs).toISOString()];
    throw invalidField(within + field, `has passed: it means ${meant}, and it is now ${now}`);
  }
  if (atMs > nowMs + MAX_EXPIRY_S * 1000) throw invalidField(within + field, 'must be within a year');
  return atMs;
}

function sizeOf({ lots = 0, risk }: OpenWords): Size {
  if (risk?.percent) return { kind: 'risk_percent', value: risk.percent };
  return risk?.amount ? { kind: 'risk_amount', value: risk.amount } : { kind: 'lots', value: lots };
}

/** The schema has made sure of exactly one unit. */
function distanceIn(words: LevelWords): Distance<'r'> {
  const unit = DISTANCE_UNITS.find((name) => words[name] !== undefined) ?? 'pips';
  return { unit, value: words[unit] ?? 0 };
}

function levelOf(words: LevelWords): Level<'r'> {
  return words.price ? { unit: 'price', value: words.price } : distanceIn(words);
}

function stopOf(words: Omit<LevelWords, 'r'>, { within = '' }: Reading): Level {
  const unit = LEVEL_UNITS.find((name) => words[name] !== undefined) ?? 'price';
  if (words.buffer_pips !== undefined && unit !== 'price')
    throw invalidField(`${within}sl.buffer_pips`, 'goes with a price only');
  return compact({ unit, value: words[unit] ?? 0, bufferPips: words.buffer_pips });
}

function targetOf(rungs: NonNullable<OpenWords['tp']>): Level<'r'> | Rung<'r'>[] {
  const [only] = rungs;
  if (only && only.part === undefined) return levelOf(only);
  return rungs.map((rung) => ({ ...levelOf(rung), part: rung.part ?? partLeftBy(rungs) }));
}

/** Pips are stored as a bare number. */
function thresholdOf(words: LevelWords | undefined): number | Distance<'r'> | undefined {
  return words && (words.pips ?? distanceIn(words));
}

function trailingOf({ distance, start, step }: NonNullable<OpenWords['trailing']>): Trailing<'r'> {
  const { unit, value } = distanceIn(distance);
  return compact({
    distance: value,
    unit: unit === 'pips' ? undefined : unit,
    step,
    start: thresholdOf(start),
  });
}

function breakEvenOf({ trigger, offset }: NonNullable<OpenWords['break_even']>): BreakEven<'r'> {
  return compact({ trigger: trigger?.pips === 0 ? undefined : thresholdOf(trigger), offset, coversCosts: true });
}

export function entryOf(words: NonNullable<OpenWords['entry']>, reading: Reading): PendingEntry {
  const { type, price, offset_pips: pips, offset_points: points, limit, expires } = words;
  const at: Level = price
    ? { unit: 'price', value: price }
    : { unit: pips ? 'pips' : 'points', value: pips ?? points ?? 0 };
  return compact({ type, at, limit, expires: expiryOf(expires, reading) });
}

function expiryOf(expires: string | number | undefined, reading: Reading): PendingEntry['expires'] {
  if (expires === undefined || expires === 'day' || expires === 'gtc') return expires;
  return typeof expires === 'number' ? { afterS: expires } : { atUtcMs: momentOf('entry.expires', expires, reading) };
}
