/** The protection of a `fillgate` message: its stop, targets, trailing stop, break-even and closing time. */
import { MAX_EXPIRY_S } from '../../execution/instructions/instruction.js';
import { FUTURE_TIME_FORMS, readFutureTimeMs } from '../../platform/api/future-time.js';
import { isRecord } from '../../platform/api/validate.js';
import { compact } from '../../trading/compact.js';
import type { BreakEven, Trailing } from '../../trading/exit-rules.js';
import { sum } from '../../trading/grid.js';
import {
  DISTANCE_UNITS,
  LEVEL_UNITS,
  MAX_RUNGS,
  TARGET_UNITS,
  asDistance,
  partLeftBy,
  type Distance,
  type Level,
  type Rung,
} from '../../trading/levels.js';
import type { Field } from './field.js';
import { levelIn } from './values.js';

const pipsOrNone = (field: Field) => field.optional((pips) => pips.zeroOrMore());

export function readStop(sl: Field): Level {
  if (sl.member('r').given) sl.member('r').refuse('cannot be used: R is the distance to the stop itself.');
  sl.object([...LEVEL_UNITS, 'buffer_pips'], '{"pips":25} or {"price":1.085}');
  const level = levelIn(...sl.oneOf(LEVEL_UNITS));
  const buffer = sl.member('buffer_pips');
  if (buffer.given && level.unit !== 'price') buffer.refuse('goes with a price only.');
  return compact({ ...level, bufferPips: pipsOrNone(buffer) });
}

export function readTakeProfit(tp: Field): Level<'r'> | Rung<'r'>[] {
  const [first = tp, ...others] = Array.isArray(tp.value) ? tp.items(MAX_RUNGS) : [];
  if (others.length === 0 && !first.member('part').given) return readTarget(first, '{"pips":25} or {"price":1.085}');
  const stated = [first, ...others].map((rung, index) => ({
    ...readTarget(rung, '{"pips":20,"part":50}'),
    part: index === others.length && !rung.member('part').given ? undefined : rung.member('part').positive(100),
  }));
  const total = sum(stated.map(({ part = 0 }) => part));
  if (total > 100) tp.refuse(`has parts that add up to ${total}. Each is a percentage of the position: 100 at most.`);
  if (total === 100 && !stated.at(-1)?.part) tp.refuse('leaves nothing for its last rung.');
  return stated.map((rung) => ({ ...rung, part: rung.part ?? partLeftBy(stated) }));
}

function readTarget(target: Field, example: string): Level<'r'> {
  target.object([...TARGET_UNITS, 'part'], example);
  return levelIn(...target.oneOf(TARGET_UNITS));
}

/** Pips are a bare number, and are stored as one. */
function readDistance(field: Field, readPips = (pips: Field) => pips.positive()): number | Distance<'r'> {
  if (!isRecord(field.value)) return readPips(field);
  field.object(DISTANCE_UNITS, '{"r":1}');
  const [unit, value] = field.oneOf(DISTANCE_UNITS);
  return unit === 'pips' ? readPips(value) : levelIn(unit, value);
}

export function readTrailing(trailing: Field): Trailing<'r'> {
  trailing.object(['distance', 'step', 'start'], '{"distance":20}');
  const { unit, value } = asDistance(readDistance(trailing.member('distance')));
  return compact({
    distance: value,
    unit: unit === 'pips' ? undefined : unit,
    step: pipsOrNone(trailing.member('step')),
    start: trailing.member('start').optional((start) => readDistance(start, (pips) => pips.zeroOrMore())),
  });
}

export function readBreakEven(breakEven: Field): BreakEven<'r'> {
  breakEven.object(['trigger', 'offset'], '{"trigger":15}');
  return compact({
    trigger: breakEven.member('trigger').optional((trigger) => readDistance(trigger)),
    offset: pipsOrNone(breakEven.member('offset')),
    coversCosts: true,
  });
}

/** A weekday or a time of day means the next one after `firedMs`. */
export function readCloseAt(closeAt: Field, firedMs: number): number {
  const { value } = closeAt;
  if (closeAt.says('clear')) closeAt.refuse('cannot be cleared here: only modify clears it.');
  // A plot gives epoch time, or no value at all.
  const isPlotted = typeof value !== 'string' || closeAt.numeric || /^(?:nan|na|null)?$/i.test(value.trim());
  if (isPlotted) closeAt.number();
  const atMs = isPlotted ? closeAt.timeMs() : (readFutureTimeMs(value, firedMs) ?? closeAt.expected(FUTURE_TIME_FORMS));
  return atMs > firedMs + MAX_EXPIRY_S * 1000 ? closeAt.refuse('must be within a year.') : atMs;
}

/** In a change, a time that had passed before the alert fired is a slip, and would close the position at once. */
export function readNewCloseAt(closeAt: Field, firedMs: number): number {
  const atMs = readCloseAt(closeAt, firedMs);
  return atMs > firedMs ? atMs : closeAt.refuse('has passed. To close now, use the action close.');
}
