/** The values that every format has, with their limits. */
import type { Field } from './field.js';
import { tickerOf, type Level, type Portion, type Size } from './message.js';

export const MAX_EVENT_ID_LENGTH = 128;
export const MAX_SYMBOL_LENGTH = 128;
export const MAX_ACCOUNTS = 100;
export const MAX_RUNGS = 10;
const MAX_COMMENT_LENGTH = 64;
const MAX_LOTS = 1_000_000;
const MAX_LEVEL_PERCENT = 10_000;

export const TAG = /^[\w-]{1,16}$/;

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

export function sizeIn(kind: Size['kind'], field: Field): Size {
  return { kind, value: field.positive({ lots: MAX_LOTS, risk_percent: 100, risk_amount: undefined }[kind]) };
}

export function portionIn(kind: Portion['kind'], field: Field): Portion {
  return { kind, value: field.positive(kind === 'percent' ? 100 : MAX_LOTS) };
}

export function levelIn(unit: Level['unit'], field: Field): Level {
  return { unit, value: field.positive(unit === 'percent' ? MAX_LEVEL_PERCENT : undefined) };
}

/** Without its undefined members, so that a message is the same before and after it is stored. */
export function compact<Shape extends object>(shape: Shape): Shape {
  return Object.fromEntries(Object.entries(shape).filter(([, value]) => value !== undefined)) as Shape;
}
