/** The values that every format has, with their limits. */
import { createHash } from 'node:crypto';
import { MAX_SYMBOL_LENGTH, tickerOf } from '../../execution/instructions/chart-name.js';
import { MAX_LEVEL_PERCENT, MAX_LOTS, TAG, type Portion } from '../../execution/instructions/instruction.js';
import { isBareDate } from '../../platform/api/iso-time.js';
import type { Level } from '../../trading/levels.js';
import type { Size } from '../../trading/sizing.js';
import type { Field } from './field.js';
import { ifReadable } from './problem.js';

export const MAX_EVENT_ID_LENGTH = 128;
export const MAX_ACCOUNTS = 100;
const MAX_COMMENT_LENGTH = 64;

/**
 * The tag for a strategy's name or comment. One that cannot be a tag ends in a digest, so that two names do not share
 * a lane. Open lanes depend on this staying as it is.
 */
export function tagFor(name: string): string {
  if (TAG.test(name)) return name;
  const digest = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `${name.replace(/[^\w-]/g, '').slice(0, 7)}-${digest}`;
}

export function readSymbol(field: Field): string {
  const symbol = field.text(MAX_SYMBOL_LENGTH);
  if (tickerOf(symbol) === '')
    field.refuse('has no ticker after its colon. Write EXCHANGE:TICKER, or the ticker alone.');
  return symbol;
}

/** A comment changes no trade, so a long one is cut and an empty one left out. */
export function readComment(field: Field): string | undefined {
  if (field.blank) return undefined;
  return Array.from(field.text(Infinity)).slice(0, MAX_COMMENT_LENGTH).join('').trimEnd();
}

/** One that cannot be read is left out, so that it stops no exit. A hook that needs it then refuses the entry. */
export function readSignalPrice(field: Field): number | undefined {
  return ifReadable(() => field.optional((price) => price.positive()));
}

export function readFiringTimeMs(time: Field): number {
  const dateOnly = typeof time.value === 'string' && isBareDate(time.value);
  return dateOnly ? time.refuse('needs the time of day too. Use {{timenow}}.') : time.timeMs();
}

const LARGEST_SIZES: Partial<Record<Size['kind'], number>> = {
  lots: MAX_LOTS,
  lots_per_10000: MAX_LOTS,
  risk_percent: 100,
  margin_percent: 100,
};

export function sizeIn(kind: Size['kind'], field: Field): Size {
  return { kind, value: field.positive(LARGEST_SIZES[kind]) };
}

export function portionIn(kind: Portion['kind'], field: Field): Portion {
  return { kind, value: field.positive(kind === 'percent' ? 100 : MAX_LOTS) };
}

export function levelIn<Unit extends Level<'r'>['unit']>(unit: Unit, field: Field): { unit: Unit; value: number } {
  return { unit, value: field.positive(unit === 'percent' ? MAX_LEVEL_PERCENT : undefined) };
}
