/** The reads that take more than one call to the terminal, or a look at what it gave. */
import { TerminalFailure, unlessTerminalFailed } from '../../protocol/failure.js';
import { MAX_HISTORY_RECORDS, type Results, type Survey } from '../../protocol/methods.js';
import { RelayedQuote } from '../../protocol/paper.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { SymbolSpec, Tick } from '../../trading/records.js';
import { isTradable } from '../../trading/vocabulary.js';
import { prepare } from '../sending/prepare.js';
import type { TerminalRun } from '../sending/terminal-run.js';

/** A symbol's tick value is worked out from its price, and it has none until it is in Market Watch. */
export async function readSymbol(run: TerminalRun, name: string): Promise<SymbolSpec> {
  const symbol = await requireSymbol(run, name);
  if (symbol.in_market_watch || !isTradable(symbol)) return symbol;
  // Market Watch can be full. The symbol's other rules are still worth having.
  await run.firstPrice(name).catch(unlessTerminalFailed);
  return requireSymbol(run, name);
}

export async function readTick(run: TerminalRun, name: string): Promise<Tick> {
  await requireSymbol(run, name);
  const tick = await run.firstPrice(name);
  if (!tick) throw noPrice();
  return tick;
}

async function requireSymbol({ terminal }: TerminalRun, name: string): Promise<SymbolSpec> {
  const symbol = await terminal.symbol(name);
  if (!symbol) throw new TerminalFailure('no_such_symbol', 'The broker has no symbol with exactly this name.');
  return symbol;
}

export async function readHistory<Item>(reading: Promise<Item[]>): Promise<Item[]> {
  const records = await reading;
  if (records.length <= MAX_HISTORY_RECORDS) return records;
  const message = `The range holds more than ${MAX_HISTORY_RECORDS} records. Ask for a shorter one.`;
  throw new TerminalFailure('range_too_large', message);
}

export async function checkIntent(run: TerminalRun, intent: TradeIntent): Promise<Results['check']> {
  const prepared = await prepare(run, intent);
  switch (prepared) {
    case 'no_price':
      throw noPrice();
    case 'no_such_position':
      throw new TerminalFailure('bad_command', 'The position is not open.');
    case 'no_such_order':
      throw new TerminalFailure('bad_command', 'The order is not working.');
    default:
      return { sent: prepared.sent, result: await run.terminal.check(prepared.sent) };
  }
}

function noPrice(): TerminalFailure {
  return new TerminalFailure('no_price', 'The broker has no price for this symbol at the moment.');
}

export async function readSurvey(run: TerminalRun, name: string | undefined): Promise<Survey> {
  const { terminal } = run;
  const listed = name === undefined ? undefined : await terminal.symbol(name);
  const tick = (listed && (await run.firstPrice(listed.name))) ?? null;
  // Again, since its tick value comes with its first price.
  const asked = listed && (await terminal.symbol(listed.name));
  // Orders first: one that fills meanwhile is then counted twice, not missed.
  const orders = await terminal.orders();
  const positions = run.levels.correct(await terminal.positions());
  const specs = asked ? [asked] : [];
  for (const other of new Set(
    [...orders, ...positions].filter(({ sl, symbol }) => sl && symbol !== name).map(({ symbol }) => symbol),
  )) {
    const spec = await terminal.symbol(other);
    if (spec) specs.push(spec);
  }
  return { info: await terminal.account(), orders, positions, specs, tick };
}

export async function readQuotes({ terminal }: TerminalRun, symbols: string[]): Promise<RelayedQuote[]> {
  const quotes: RelayedQuote[] = [];
  for (const symbol of symbols) {
    const [tick, spec] = [await terminal.tick(symbol), await terminal.symbol(symbol)];
    const rate = spec ? spec.tick_value / spec.tick_size / spec.contract_size : 0;
    if (tick?.bid && tick.ask && rate > 0 && Number.isFinite(rate))
      quotes.push({ symbol, bid: tick.bid, ask: tick.ask, rate });
  }
  return quotes;
}
