import type { PaperSettings } from '../../protocol/paper.js';
import type { SymbolSpec } from '../../trading/records.js';
import { EXECUTIONS, SYMBOL_FILLINGS, SYMBOL_ORDERS, TIME_TYPES, TRADING_MODES } from '../../trading/vocabulary.js';
import type { TradeContext } from './trade-context.js';
import { CALC_MODES, type PaperInstrument } from './instruments.js';
import { tickValues } from './money.js';
import { toLots, toPrice } from './units.js';

export function fillingRules(settings: PaperSettings): Pick<SymbolSpec, 'filling_mode' | 'execution_mode'> {
  return {
    execution_mode: EXECUTIONS.indexOf(settings.execution ?? 'market'),
    filling_mode: maskOf(SYMBOL_FILLINGS, (name) => (settings.filling ? name === settings.filling : name !== 'boc')),
  };
}

export function symbolSpec(context: TradeContext, instrument: PaperInstrument): SymbolSpec {
  const tickValue = tickValues(instrument, context);
  return {
    name: instrument.name,
    description: instrument.description,
    path: `${instrument.group}\\${instrument.name}`,
    in_market_watch: true,
    currency_base: instrument.baseCurrency,
    currency_profit: instrument.profitCurrency,
    currency_margin: instrument.marginCurrency,
    digits: instrument.digits,
    point: toPrice(1, instrument),
    tick_size: toPrice(instrument.tickPoints, instrument),
    tick_value: tickValue.gain,
    tick_value_loss: tickValue.loss,
    contract_size: instrument.contractSize,
    volume_min: toLots(instrument.minSteps ?? 1, instrument),
    volume_max: instrument.maxLots,
    volume_step: toLots(1, instrument),
    stops_level: instrument.stopsLevelPoints,
    freeze_level: instrument.freezeLevelPoints,
    trade_mode: TRADING_MODES.indexOf('full'),
    calc_mode: CALC_MODES[instrument.calcMode],
    ...fillingRules(context.books.settings),
    order_mode: maskOf(SYMBOL_ORDERS, (name) => name !== 'close_by' || !context.books.netting),
    expiration_mode: maskOf(TIME_TYPES, () => true),
  };
}

function maskOf<Name>(bits: readonly Name[], isSet: (name: Name) => boolean): number {
  return bits.reduce((mask, name, bit) => (isSet(name) ? mask | (1 << bit) : mask), 0);
}
