/** Reading the market just before a send or a check, and completing the request from it. */
import type { PositionMark, Refusal } from '../../protocol/send.js';
import { completeRequest, type Market } from '../../trading/complete-request.js';
import type { IntentOf, TradeIntent } from '../../trading/intent.js';
import type { Position, TradeRequest } from '../../trading/records.js';
import { isMarketType } from '../../trading/vocabulary.js';
import type { TerminalRun } from './terminal-run.js';

export interface Prepared {
  sent: TradeRequest;
  netting: boolean;
  /** The position that a fill would change: the one being closed, or a netting account's on the symbol. */
  affected: Position | undefined;
  /** For a close or close-by. */
  before: PositionMark | undefined;
}

export type Unsendable = Extract<Refusal, 'no_such_position' | 'no_such_order' | 'no_price'>;

const NOTHING_READ: Market = { positions: [], orders: [], netting: false };

export async function prepare(run: TerminalRun, intent: TradeIntent): Promise<Prepared | Unsendable> {
  return complete(intent, await readMarket(run, intent));
}

function complete(intent: TradeIntent, market: Market): Prepared | Unsendable {
  // A symbol that the broker lacks goes out all the same: its rejection is the answer that callers expect.
  if (intent.kind === 'place' && needsQuote(intent) && market.symbol && !market.tick) return 'no_price';

  const completion = completeRequest(intent, market);
  if ('gone' in completion) return completion.gone;

  const { request: sent } = completion;
  const { netting, positions } = market;
  const closes = intent.kind === 'close' || intent.kind === 'close_by';
  const closed = closes ? positions.find((open) => open.ticket === sent.position) : undefined;
  const before = closed && { volume: closed.volume, time_update_msc: closed.time_update_msc };
  return { sent, netting, before, affected: netting ? positions[0] : closed };
}

/** Only what this kind of request needs. Positions come last, as the wait for a price would age them. */
async function readMarket(run: TerminalRun, intent: TradeIntent): Promise<Market> {
  const { terminal } = run;
  switch (intent.kind) {
    case 'place': {
      const quote = await readQuote(run, intent);
      const netting = quote.symbol !== undefined && isMarketType(intent.type) && (await run.nets());
      return { ...NOTHING_READ, ...quote, netting, positions: netting ? await terminal.positions(intent.symbol) : [] };
    }
    case 'close': {
      const quote = await readQuote(run, intent);
      return { ...NOTHING_READ, ...quote, positions: await terminal.positions(intent.symbol) };
    }
    case 'close_by':
    case 'levels':
      return { ...NOTHING_READ, positions: await terminal.positions(intent.symbol) };
    case 'modify':
      return { ...NOTHING_READ, orders: await terminal.orders() };
    case 'cancel':
      return NOTHING_READ;
  }
}

async function readQuote(
  run: TerminalRun,
  intent: IntentOf<'place' | 'close'>,
): Promise<Pick<Market, 'symbol' | 'tick'>> {
  const symbol = await run.terminal.symbol(intent.symbol);
  if (!symbol) return {};
  if (!needsQuote(intent)) {
    // Asking for a tick is what adds a symbol to Market Watch, where it must be to trade.
    if (!symbol.in_market_watch) await run.terminal.tick(intent.symbol).catch(() => undefined);
    return { symbol };
  }
  const price = run.firstPrice(intent.symbol);
  // Most brokers ignore a market order's price, so a close goes out even without one.
  return { symbol, tick: await (intent.kind === 'close' ? price.catch(() => undefined) : price) };
}

function needsQuote(intent: IntentOf<'place' | 'close'>): boolean {
  return !intent.price && (intent.kind === 'close' || isMarketType(intent.type));
}
