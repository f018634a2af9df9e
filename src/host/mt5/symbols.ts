/** A terminal's symbols, with tick values that can be trusted. Pure. */
import Big from 'big.js';
import { z } from 'zod';
import { withoutBinaryTail } from '../../trading/grid.js';
import type { SymbolSpec } from '../../trading/records.js';
import { flag, number, remark } from './translate.js';

/** MT5's `trade_calc_mode` for forex and futures. Other symbols' stated tick values can be wrong tenfold. */
const MODES_WITH_TRUE_TICK_VALUE: readonly number[] = [0, 1, 5, 33, 34];

const SymbolInfo = z.object({
  name: z.string(),
  description: remark,
  path: remark,
  select: flag,
  currency_base: z.string(),
  currency_profit: z.string(),
  currency_margin: z.string(),
  digits: number,
  point: number,
  trade_tick_size: number,
  trade_tick_value: number,
  trade_tick_value_loss: number,
  trade_contract_size: number,
  volume_min: number,
  volume_max: number,
  volume_step: number,
  trade_stops_level: number,
  trade_freeze_level: number,
  trade_mode: number,
  trade_exemode: number,
  trade_calc_mode: number,
  filling_mode: number,
  order_mode: number,
  expiration_mode: number,
});

/** MT5 has about a hundred. Converting them all for 12,000 symbols would hold the sidecar for seconds. */
export const SYMBOL_FIELDS = Object.keys(SymbolInfo.shape);

/** What the terminal says that so many lots gain and lose when the price moves so far. */
const TrialMove = z.object({ lots: number, distance: number, gain: number, loss: number });
type TrialMove = z.infer<typeof TrialMove>;

/** The sidecar sends the values of `SYMBOL_FIELDS` in their order. */
const SymbolRow = z
  .array(z.unknown())
  .transform((row) => Object.fromEntries(SYMBOL_FIELDS.map((field, index) => [field, row[index]])))
  .pipe(SymbolInfo);

export const Catalogue = z.array(SymbolRow.transform((info) => toSpec(info, null)));

export const OneSymbol = z
  .object({ row: SymbolRow, move: TrialMove.nullable() })
  .transform(({ row, move }) => ({ spec: toSpec(row, move), isPriced: move !== null }));

function toSpec(info: z.infer<typeof SymbolInfo>, move: TrialMove | null): SymbolSpec {
  return {
    name: info.name,
    description: info.description,
    path: info.path,
    in_market_watch: info.select,
    currency_base: info.currency_base,
    currency_profit: info.currency_profit,
    currency_margin: info.currency_margin,
    digits: info.digits,
    point: info.point,
    tick_size: info.trade_tick_size,
    ...tickValues(info, move),
    contract_size: info.trade_contract_size,
    volume_min: info.volume_min,
    volume_max: info.volume_max,
    volume_step: info.volume_step,
    stops_level: info.trade_stops_level,
    freeze_level: info.trade_freeze_level,
    trade_mode: info.trade_mode,
    execution_mode: info.trade_exemode,
    calc_mode: info.trade_calc_mode,
    filling_mode: info.filling_mode,
    order_mode: info.order_mode,
    expiration_mode: info.expiration_mode,
  };
}

/** Zero stands for unknown, and the guard refuses a risk that it cannot price. */
function tickValues(info: z.infer<typeof SymbolInfo>, move: TrialMove | null) {
  if (move && move.gain > 0 && move.loss < 0) {
    const perTickAndLot = (amount: number) =>
      withoutBinaryTail(Big(amount).abs().times(info.trade_tick_size).div(move.distance).div(move.lots).toNumber());
    return { tick_value: perTickAndLot(move.gain), tick_value_loss: perTickAndLot(move.loss) };
  }
  if (!MODES_WITH_TRUE_TICK_VALUE.includes(info.trade_calc_mode)) return { tick_value: 0, tick_value_loss: 0 };
  return { tick_value: info.trade_tick_value, tick_value_loss: info.trade_tick_value_loss };
}

/** MT5's mask for the names that hold the letters and digits of `text` in that order, whatever lies between them. */
export function maskFor(text: string): string {
  return ['', ...(text.match(/[A-Za-z0-9]/g) ?? []), ''].join('*');
}
