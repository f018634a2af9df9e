/** The fields of a `fillgate` message that are objects, apart from its protection. */
import {
  MAX_EXPIRY_S,
  type PendingEntry,
  type Portion,
  type Stance,
  type StatedPosition,
} from '../../execution/instructions/instruction.js';
import { readFutureTimeMs } from '../../platform/api/future-time.js';
import { compact } from '../../trading/compact.js';
import type { Level } from '../../trading/levels.js';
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

export function readEntry(entry: Field, firedMs: number): PendingEntry {
  const stated = readEntryMembers(entry, firedMs);
  const type = entry.member('type').word(ENTRY_TYPES);
  if (type === 'stop_limit' && stated.limit === undefined) {
    entry.member('limit').expected('the price of the limit order that a stop_limit places');
  }
  return { ...stated, type, at: readEntryLevel(entry) };
}

export function readEntryChange(entry: Field, firedMs: number): Partial<PendingEntry> {
  const stated = readEntryMembers(entry, firedMs);
  if (!stated.at && !stated.expires) entry.refuse('needs price, offset_pips, offset_points or expires.');
  return stated;
}

function readEntryMembers(entry: Field, firedMs: number): Partial<PendingEntry> {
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
    expires: entry.member('expires').optional((expires) => readExpiry(expires, firedMs)),
  });
}

function readEntryLevel(entry: Field): Level {
  const [name, value] = entry.oneOf(ENTRY_LEVELS);
  return levelIn(ENTRY_UNITS[name], value);
}

function readExpiry(expires: Field, firedMs: number): PendingEntry['expires'] {
  if (expires.says('day')) return 'day';
  if (expires.says('gtc')) return 'gtc';
  if (expires.numeric && expires.number() < 1e9) return { afterS: expires.whole(1, MAX_EXPIRY_S) };
  const atUtcMs =
    ifReadable(() => expires.timeMs()) ??
    readFutureTimeMs(typeof expires.value === 'string' ? expires.value : '', firedMs);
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
