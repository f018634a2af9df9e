/** Between MT5's numbers and our names. Pure. A record that does not fit its schema is an error, never a guess. */
import { z } from 'zod';
import { withoutBinaryTail } from '../../trading/grid.js';
import type * as records from '../../trading/records.js';
import * as names from '../../trading/vocabulary.js';

/** MT5 returns a stop that was sent as 1.10024 as 1.1002399999999999, which would compare as another price. */
export const number = z.number().transform(withoutBinaryTail);
const text = z.string();
/** Text from the broker. It is cut short because AI models get to read it. */
export const remark = text.transform((whole) => whole.slice(0, 200));
export const flag = z.union([z.boolean(), z.int()]).transform(Boolean);
const ticket = z.string().regex(/^\d+$/);
/** Any program can set a magic number. A negative one must not make the whole list unreadable. */
const magic = z
  .string()
  .regex(/^-?\d+$/)
  .transform((digits) => BigInt.asUintN(64, BigInt(digits)).toString());
/** Older builds lack some fields that only inform. */
const extra = number.default(0);

const nameOrNull = <Name>(list: readonly Name[]) => z.int().transform((index) => list[index] ?? null);
const nameIn = <const Name extends string>(list: readonly Name[]) =>
  z.preprocess((index) => (typeof index === 'number' ? list[index] : undefined), z.enum(list));
const reason = z.int().transform((index) => names.REASONS[index] ?? 'other');

export const Status = z.object({
  terminal: z.object({ connected: flag, trade_allowed: flag, tradeapi_disabled: flag, path: text, data_path: text }),
  /** Null while the terminal is logged in to none. */
  account: z
    .object({
      login: ticket,
      server: text,
      company: remark,
      currency: text,
      currency_digits: number,
      leverage: number,
      margin_mode: nameOrNull(names.MARGIN_MODES),
      trade_mode: nameOrNull(names.ACCOUNT_MODES),
      trade_allowed: flag,
      trade_expert: flag,
      fifo_close: flag,
      balance: number,
      credit: number,
      equity: number,
      margin: number,
      margin_free: number,
    })
    .nullable(),
});
export type Status = z.infer<typeof Status>;

export function accountInfo(
  terminal: Status['terminal'],
  account: NonNullable<Status['account']>,
): records.AccountInfo {
  const { trade_expert, ...info } = account;
  const terminalAllows = terminal.trade_allowed && !terminal.tradeapi_disabled;
  return { ...info, trade_allowed: terminalAllows && account.trade_allowed && trade_expert };
}

export const Position: z.ZodType<records.Position> = z.object({
  ticket,
  identifier: ticket,
  symbol: text,
  type: nameIn(names.SIDES),
  volume: number,
  price_open: number,
  price_current: number,
  sl: number,
  tp: number,
  profit: number,
  swap: number,
  magic,
  comment: remark,
  time_msc: number,
  time_update_msc: number,
});

export const Order: z.ZodType<records.Order> = z.object({
  ticket,
  symbol: text,
  type: nameOrNull(names.ORDER_TYPES),
  state: nameOrNull(names.ORDER_STATES),
  reason,
  volume_initial: number,
  volume_current: number,
  price_open: number,
  price_stoplimit: number,
  sl: number,
  tp: number,
  type_time: nameIn(names.TIME_TYPES),
  time_expiration: number,
  magic,
  comment: remark,
  position_id: ticket,
  position_by_id: ticket,
  time_setup_msc: number,
  time_done_msc: number,
});

export const Deal: z.ZodType<records.Deal> = z.object({
  ticket,
  order: ticket,
  position_id: ticket,
  symbol: text,
  type: nameOrNull(names.DEAL_TYPES),
  entry: nameIn(names.DEAL_ENTRIES),
  reason,
  volume: number,
  price: number,
  profit: number,
  commission: number,
  swap: number,
  fee: extra,
  magic,
  comment: remark,
  time_msc: number,
});

/** Null if the terminal cannot tell. */
export const Money = number.nullable();

export const Tick: z.ZodType<records.Tick> = z.object({
  bid: number,
  ask: number,
  last: number,
  volume: number,
  flags: number,
  time_msc: number,
});

export const Candle: z.ZodType<records.Candle> = z.object({
  time: number,
  open: number,
  high: number,
  low: number,
  close: number,
  tick_volume: number,
  spread: number,
});

export const TradeResult: z.ZodType<records.TradeResult> = z.object({
  retcode: number,
  comment: remark,
  order: ticket,
  deal: ticket,
  volume: number,
  price: number,
  bid: number,
  ask: number,
  retcode_external: extra,
});

export const CheckResult: z.ZodType<records.CheckResult> = z.object({
  retcode: number,
  comment: remark,
  balance: number,
  equity: number,
  profit: number,
  margin: number,
  margin_free: number,
  margin_level: number,
});

const ACTION_NUMBERS: Record<names.Action, number> = {
  deal: 1,
  pending: 5,
  sltp: 6,
  modify: 7,
  remove: 8,
  close_by: 10,
};

type RequestKey = keyof records.TradeRequest;
const ORDER_KEYS: RequestKey[] = ['symbol', 'type', 'volume', 'price', 'sl', 'tp', 'type_filling', 'magic', 'comment'];
const PENDING_KEYS: RequestKey[] = ['type_time', 'expiration', 'stoplimit'];

/** Only the keys that each action reads. MT5 takes one that is left out as zero. */
const REQUEST_KEYS: Record<names.Action, RequestKey[]> = {
  deal: [...ORDER_KEYS, 'deviation', 'position'],
  pending: [...ORDER_KEYS, ...PENDING_KEYS],
  sltp: ['symbol', 'position', 'sl', 'tp'],
  modify: ['order', 'symbol', 'price', 'sl', 'tp', ...PENDING_KEYS],
  remove: ['order'],
  close_by: ['symbol', 'position', 'position_by', 'magic', 'comment'],
};

export function toMt5Request(request: records.TradeRequest): Record<string, string | number> {
  const numbered = {
    ...request,
    action: ACTION_NUMBERS[request.action],
    type: names.ORDER_TYPES.indexOf(request.type),
    type_filling: names.FILLINGS.indexOf(request.type_filling),
    type_time: names.TIME_TYPES.indexOf(request.type_time),
  };
  const keys = REQUEST_KEYS[request.action].filter((key) => numbered[key] !== '');
  return { action: numbered.action, ...Object.fromEntries(keys.map((key) => [key, numbered[key]])) };
}

export function timeframeNumber(timeframe: names.Timeframe): number {
  if (timeframe === 'MN1') return 0xc001;
  if (timeframe === 'W1') return 0x8001;
  if (timeframe === 'D1') return 0x4000 + 24;
  return Number(timeframe.slice(1)) + (timeframe.startsWith('H') ? 0x4000 : 0);
}
