/** Turns the builder's choices into the fields of a `fillgate` message, valid or not. */
import { createHash } from 'node:crypto';
import { compact } from '../../trading/compact.js';
import { STRATEGY_POSITION as POSITION } from '../messages/message-to-paste.js';
import { TAG, type InstructionAction } from '../../execution/instructions/instruction.js';
import { Field } from '../messages/field.js';
import { FIELDS_OF } from '../messages/fillgate-names.js';
import type { BuilderChoices } from './builder.dto.js';

export interface Draft {
  action: InstructionAction;
  inStrategy: boolean;
  fields: Record<string, unknown>;
  /** Fields that were chosen and that the action has no use for. */
  leftOut: string[];
}

/** Without these the trade is still the one that was meant. Any other stray field stays in, to be refused. */
const DISPENSABLE = ['sl', 'tp', 'trailing', 'break_even', 'close_at', 'max_age', 'slippage'];

/** These trade one symbol at the market, so their fills are measured against the chart's price. */
const PRICED: InstructionAction[] = ['open', 'reverse', 'strategy', 'close'];

export function draftOf(choices: BuilderChoices, src: string): Draft {
  const inStrategy = choices.mode === 'strategy';
  const chosen = choices.action ?? 'open';
  const action = inStrategy && (chosen === 'open' || chosen === 'reverse') ? 'strategy' : chosen;

  const stated = Object.entries(compact(tradeFields(action, choices)));
  const leftOut = stated
    .map(([name]) => name)
    .filter((name) => DISPENSABLE.includes(name) && !FIELDS_OF[action].includes(name));
  const trade = Object.fromEntries(stated.filter(([name]) => !leftOut.includes(name)));
  const event_id = eventId(src, action, inStrategy, trade);
  const price = PRICED.includes(action) && { price: inStrategy ? '{{strategy.order.price}}' : '{{close}}' };
  return { action, inStrategy, leftOut, fields: { action, event_id, sent_at: '{{timenow}}', src, ...trade, ...price } };
}

/**
 * The event id is unique to a bar for an indicator, and to a fill for a strategy. The digest tells apart messages that share a
 * `src`, such as two partial closes in one bar. Nothing of unbounded length goes in, so that with a ticker of 32
 * characters the id stays within its limit.
 */
function eventId(src: string, action: InstructionAction, inStrategy: boolean, trade: Record<string, unknown>): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([action, trade]))
    .digest('hex')
    .slice(0, 6);
  const lane = typeof trade.tag === 'string' && TAG.test(trade.tag) ? [trade.tag] : [];
  const event = inStrategy
    ? ['{{timenow}}', POSITION.from + POSITION.from_size, POSITION.to + POSITION.size]
    : [...lane, action, '{{time}}'];
  return [src, digest, '{{ticker}}', '{{interval}}', ...event].join('-');
}

function tradeFields(action: InstructionAction, choices: BuilderChoices) {
  const { size, sl, tp, ladder, entry, portion, accounts } = choices;
  const chartSymbol = FIELDS_OF[action].includes('symbol') ? '{{exchange}}:{{ticker}}' : undefined;
  return {
    symbol: nonEmpty(choices.symbol) ?? chartSymbol,
    side: sideOf(action, choices.side),
    position: action === 'strategy' ? POSITION : undefined,
    lots: size?.kind === 'lots' ? written(size.value) : undefined,
    risk: size?.kind.startsWith('risk_') ? { [size.kind.slice('risk_'.length)]: written(size.value) } : undefined,
    entry: entry && {
      type: entry.type,
      ...level(entry.at),
      ...numbers({ limit: entry.limit, expires: entry.expires }),
    },
    sl: sl && { ...level(sl), ...numbers({ buffer_pips: sl.bufferPips }) },
    tp: nonEmpty(ladder)?.map((rung) => ({ ...level(rung), part: written(rung.part) })) ?? (tp && level(tp)),
    trailing: managedStop(choices.trailing, ['distance', 'start']),
    break_even: managedStop(choices.breakEven, ['trigger']),
    ...numbers({ close_at: choices.closeAt }),
    portion: portion && portion.kind !== 'all' ? { [portion.kind]: written(portion.value) } : undefined,
    tag: nonEmpty(choices.tag),
    accounts: nonEmpty(accounts),
    ...numbers({ max_age: choices.maxAge, slippage: choices.slippage }),
  };
}

function sideOf(action: InstructionAction, side: BuilderChoices['side']) {
  if (action === 'open' || action === 'reverse') return side ?? 'buy';
  return action === 'strategy' || side === 'all' ? undefined : side;
}

type Value = string | number;
type Values = Record<string, Value | undefined>;

function level({ unit, value }: { unit: string; value: Value }) {
  return { [unit]: written(value) };
}

/** `inUnit` names the members that the rule's `unit` is for. Pips are written as a bare number. */
function managedStop(stop: { kind: 'set' | 'clear' | 'off'; value?: Values } | undefined, inUnit: string[]) {
  if (stop?.kind === 'clear') return 'clear';
  if (stop?.kind !== 'set') return undefined;
  const { unit = 'pips', ...values } = stop.value ?? {};
  const members = Object.entries(numbers(values));
  return Object.fromEntries(
    members.map(([name, value]) => [name, unit !== 'pips' && inUnit.includes(name) ? { [unit]: value } : value]),
  );
}

/** For optional values, of which an empty one is a box that was left blank. */
function numbers(values: Values): Values {
  const stated = Object.entries(values).map(([name, value]) => [name, written(value)] as const);
  return Object.fromEntries(stated.filter(([, value]) => value !== ''));
}

/** A number bare and anything else in quotes. A missing one is written empty, to be refused rather than forgotten. */
function written(value: Value = ''): Value {
  return new Field('', value).numeric && Number.isFinite(Number(value)) ? Number(value) : String(value).trim();
}

function nonEmpty<Sized extends { length: number }>(sized: Sized | undefined): Sized | undefined {
  return sized?.length ? sized : undefined;
}
