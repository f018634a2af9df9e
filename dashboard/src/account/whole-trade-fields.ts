/** The form of a whole trade, and the words that it comes to. */
import type { Side } from '../../../src/trading/vocabulary';
import type { BodyOf, Schemas } from '../api/client';
import type { Field, Typed } from '../ui/fields';
import type { Draft } from './draft';
import type { LevelKind } from './levels';
import { type ProtectionBody, protectionFields, protectionWords } from './protection-fields';
import { SIDE_TO_CHOOSE, ticketFields } from './ticket-fields';

export type TradeWords = BodyOf<'open_trade'>;

export type Choosable = Pick<Schemas['AccountView'], 'id' | 'name' | 'driver'>;

export interface WholeDraft extends Omit<Draft, `${LevelKind}_unit`>, ProtectionBody {
  accounts: string[];
  symbol: string;
  side: Side;
  sl_unit: string;
  tp_unit?: string;
  note?: string;
}

const UNITS = [
  'price',
  'pips',
  'points',
  { value: 'percent', label: '% of the price' },
  { value: 'distance', label: 'price distance' },
];
const unitsOf = (level: LevelKind) =>
  level === 'sl' ? UNITS : [...UNITS, { value: 'r', label: 'R (times the risk)' }];

export function wholeTradeFields(typed: Typed, accounts: readonly Choosable[]): Field[] {
  const options = accounts.map((account) => ({
    value: account.id,
    label: `${account.name} (${account.driver === 'paper' ? 'Paper' : 'MT5'})`,
  }));
  const hasLadder = typed['ladder.mode'] === 'set';
  return [
    { name: 'accounts', label: 'Accounts', kind: 'checks', options, required: true },
    { name: 'symbol', label: 'Symbol', required: true, half: true },
    { name: 'side', label: 'Side', options: SIDE_TO_CHOOSE, required: true, half: true },
    ...ticketFields(typed, unitsOf).filter(({ name }) => !(hasLadder && name.startsWith('tp'))),
    ...protectionFields('open'),
    { name: 'note', label: 'Note', hint: 'Why you take it. It is kept with the trade.' },
  ];
}

export function wordsOf(draft: WholeDraft): TradeWords {
  const { accounts, symbol, side, kind, price, size, unit, sl, sl_unit, tp, tp_unit = 'price', note } = draft;
  const sizes = {
    lots: { lots: size },
    risk_percent: { risk: { percent: size } },
    risk_amount: { risk: { amount: size } },
  };
  return {
    accounts,
    symbol,
    side,
    ...sizes[unit],
    ...(kind !== 'market' && { entry: { type: kind, price } }),
    ...(sl !== undefined && { sl: { [sl_unit]: sl } }),
    ...(tp !== undefined && { tp: [{ [tp_unit]: tp }] }),
    ...protectionWords(draft),
    note,
  };
}

const FIELD_OF_WORD: Record<string, string> = { lots: 'size', risk: 'size', entry: 'price', close_at: 'close_at.time' };

/** The gateway names a word of the call, which is not always the name of its field here. */
export function fieldOfWord(path: string, typed: Typed): string {
  const [word = ''] = path.split('.');
  if (word === 'tp' && typed['ladder.mode'] === 'set') return 'ladder.mode';
  return FIELD_OF_WORD[word] ?? path;
}
