import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { SymbolSpec } from '../../trading/records.js';

/** Asks the terminal about each symbol once. */
export function specsOf(terminal: RemoteTerminal): (symbol: string) => Promise<SymbolSpec> {
  const known = new Map<string, Promise<SymbolSpec>>();
  return (symbol) => {
    const spec = known.get(symbol) ?? terminal.call('symbol', { symbol });
    known.set(symbol, spec);
    return spec;
  };
}
