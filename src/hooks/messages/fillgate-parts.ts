/** The fields of a `fillgate` message that are objects. */
import {
  MAX_EXPIRY_S,
  type PendingEntry,
  type Portion,
  type Stance,
  type StatedPosition,
} from '../../execution/instructions/instruction.js';
import { compact } from '../../trading/compact.js';
import type { BreakEven, Trailing } from '../../trading/exit-rules.js';
import { sum } from '../../trading/grid.js';
import { LEVEL_UNITS, MAX_RUNGS, type Level, type Rung } from '../../trading/levels.js';
import type { Size } from '../../trading/sizing.js';
import { Field } from './field.js';
import { ifReadable } from './problem.js';
import { levelIn, portionIn, sizeIn } from './values.js';

export const ENTRY_TYPES = ['limit', 'stop', 'stop_limit'] as const;
export const ENTRY_LEVELS = ['price', 'offset_pips', 'offset_points'] as const;
const ENTRY_UNITS = { price: 'price', offset_pips: 'pips', offset_points: 'points' } as const;

export function readRisk(risk: Field): Size {
  risk.object(['percent', 'amount'], '{"percent":1} or {"amount":50}');
  const [kind, value] = risk.oneOf(['percent', 'amount']);
  return sizeIn(`risk_${kind}`, value);
}

export function readPortion(portion: Field): Portion | undefined {
  if (portion.says('all')) return undefined;
  portion.object(['percent', 'lots'], '{"percent":50} or {"lots":0.1}');
  return portionIn(...portion.oneOf(['percent', 'lots']));
}

export function readLevel(level: Field): Level {
  level.object(LEVEL_UNITS, '{"pips":25} or {"price":1.085}');
  return levelIn(...level.oneOf(LEVEL_UNITS));
}

export function readTakeProfit(tp: Field): Level | Rung[] {
  if (!Array.isArray(tp.value)) return readLevel(tp);
  const rungs = tp.items(MAX_RUNGS).map((rung) => {
    rung.object([...LEVEL_UNITS, 'part'], '{"pips":20,"part":50}');
    return { ...levelIn(...rung.oneOf(LEVEL_UNITS)), part: rung.member('part').positive(100) };
  });
  const total = sum(rungs.map((rung) => rung.part));
  if (total > 100) tp.refuse(`has parts that add up to ${total}. Each is a percentage of the position: 100 at most.`);
  return rungs;
}

const pipsOrNone = (field: Field) => field.optional((pips) => pips.zeroOrMore());

export function readTrailing(trailing: Field): Trailing {
  trailing.object(['distance', 'step', 'start'], '{"distance":20}');
  return compact({
    distance: trailing.member('distance').positive(),
    step: pipsOrNone(trailing.member('step')),
    start: pipsOrNone(trailing.member('start')),
  });
}

export function readBreakEven(breakEven: Field): BreakEven {
  breakEven.object(['trigger', 'offset'], '{"trigger":15}');
  return compact({ trigger: breakEven.member('trigger').positive(), offset: pipsOrNone(breakEven.member('offset')) });
}

export function readEntry(entry: Field): PendingEntry {
  const stated = readEntryMembers(entry);
  const type = entry.member('type').word(ENTRY_TYPES);
  if (type === 'stop_limit' && stated.limit === undefined) {
    entry.member('limit').expected('the price of the limit order that a stop_limit places');
  }
  return { ...stated, type, at: readEntryLevel(entry) };
}

export function readEntryChange(entry: Field): Partial<PendingEntry> {
  const stated = readEntryMembers(entry);
  if (!stated.at && !stated.expires) entry.refuse('needs price, offset_pips, offset_points or expires.');
  return stated;
}

function readEntryMembers(entry: Field): Partial<PendingEntry> {
  entry.object(['type', ...ENTRY_LEVELS, 'limit', 'expires'], '{"type":"limit","offset_pips":10}');
  const type = entry.member('type').optional((field) => field.word(ENTRY_TYPES));
  const limit = entry.member('limit');
  if (limit.given && type && type !== 'stop_limit') {
    limit.refuse('is only for the type stop_limit. The level of a limit or stop order goes in `entry.price`.');
  }
  return compact({
    type,
    at: ENTRY_LEVELS.some((name) => entry.member(name).given) ? readEntryLevel(entry) : undefined,
    limit: limit.optional((price) => price.positive()),
    expires: entry.member('expires').optional(readExpiry),
  });
}

function readEntryLevel(entry: Field): Level {
  const [name, value] = entry.oneOf(ENTRY_LEVELS);
  return levelIn(ENTRY_UNITS[name], value);
}

function readExpiry(expires: Field): PendingEntry['expires'] {
  if (expires.says('day')) return 'day';
  if (expires.says('gtc')) return 'gtc';
  if (expires.numeric && expires.number() < 1e9) return { afterS: expires.whole(1, MAX_EXPIRY_S) };
  const atUtcMs = ifReadable(() => expires.timeMs());
  return { atUtcMs: atUtcMs ?? expires.expected('day, gtc, a number of seconds, or a time such as 2027-03-02T21:00Z') };
}

export function readPosition(position: Field): StatedPosition {
  if (typeof position.value === 'string') return { to: readStance(position) };
  position.object(['from', 'from_size', 'to', 'size'], '{"from":"flat","from_size":0,"to":"long","size":1}');
  const to = readStance(position.member('to'));
  // Going flat means the same whatever the rest says.
  const read = <Value>(name: string, reader: (field: Field) => Value) => {
    const member = () => position.member(name).optional(reader);
    return to === 'flat' ? ifReadable(member) : member();
  };
  const from = read('from', readStance);
  return compact({
    to,
    size: read('size', (size) => readContracts(size, to)),
    from,
    fromSize: read('from_size', (size) => readContracts(size, from ?? readStance(position.member('from')))),
  });
}

function readStance(stance: Field): Stance {
  if (stance.says('buy') || stance.says('sell')) {
    stance.refuse(
      'must be long, short or flat. Use {{strategy.market_position}}: a buy or a sell can also be an exit.',
    );
  }
  return stance.word(['long', 'short', 'flat']);
}

function readContracts(size: Field, stance: Stance): number {
  if (stance === 'flat') return size.number() === 0 ? 0 : size.refuse('must be 0 for a flat position.');
  // {{strategy.position_size}} is negative for a short.
  return (stance === 'short' ? new Field(size.name, Math.abs(size.number())) : size).positive();
}
