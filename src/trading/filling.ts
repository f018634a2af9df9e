import type { SymbolSpec } from './records.js';
import { EXECUTIONS, SYMBOL_FILLINGS, isMarketType, namesInMask, type Filling, type OrderType } from './vocabulary.js';

type FillingRules = Pick<SymbolSpec, 'filling_mode' | 'execution_mode'>;

/** The fillings that a broker accepts for this order, the best first. */
export function allowedFillings(type: OrderType, symbol: FillingRules): Filling[] {
  const inMask = namesInMask(symbol.filling_mode, SYMBOL_FILLINGS);
  if (!isMarketType(type)) return type.endsWith('limit') && inMask.includes('boc') ? ['return', 'boc'] : ['return'];

  const immediate = inMask.filter((filling) => filling !== 'boc');
  switch (EXECUTIONS[symbol.execution_mode]) {
    case 'market':
      return immediate;
    case 'exchange':
      return [...immediate, 'return'];
    default:
      return ['fok', 'ioc', 'return'];
  }
}

export function chooseFilling(type: OrderType, symbol: FillingRules): Filling {
  return allowedFillings(type, symbol)[0] ?? 'fok';
}
