/** Reading the market just before a send or a check, and completing the request from it. */
import type { PositionMark, Refusal } from '../../protocol/send.js';
import { completeRequest, positionAddedTo, type Market } from '../../trading/complete-request.js';
import type { IntentOf, TradeIntent } from '../../trading/intent.js';
import type { Position, TradeRequest } from '../../trading/records.js';
import { RETCODE } from '../../trading/retcodes.js';
import { mayBeRefusedOnEntry, type Levels } from '../../trading/stops.js';
import { isMarketType } from '../../trading/vocabulary.js';
import type { TerminalRun } from './terminal-run.js';

export interface Prepared {
  sent: TradeRequest;
  netting: boolean;
  /** The position that a fill would change: the one that the request names, or a netting account's on the symbol. */
  affected: Position | undefined;
  /** For a close or close-by. */
  before: PositionMark | undefined;
  /** For a pending order on a netting account. */
  netted: Levels | undefined;
  /** For a market order that goes without its levels. */
  withheld?: Levels;
  /**
   * A market order with levels that keep the symbol's rules. If they are rejected, the broker takes none on an entry.
   */
  hasLegalLevels: boolean;
}

type Unsendable = Extract<Refusal, 'no_such_position' | 'no_such_order' | 'no_price'>;

const NOTHING_READ: Market = { positions: [], orders: [], netting: false };

export async function prepare(run: TerminalRun, intent: TradeIntent): Promise<Prepared | Unsendable> {
  const prepared = complete(intent, await readMarket(run, intent));
  if (typeof prepared === 'string' || intent.kind !== 'place' || !(await sendsWithoutLevels(run, intent, prepared)))
    return prepared;
  const { sl, tp } = prepared.sent;
  return { ...prepared, sent: { ...prepared.sent, sl: 0, tp: 0 }, withheld: { sl, tp }, hasLegalLevels: false };
}

/**
 * Whether to send an entry without its stop loss and take profit, because the broker refuses them on an entry. No
 * symbol field says so: some brokers tell in `order_check`, and others only by rejecting one.
 */
async function sendsWithoutLevels(run: TerminalRun, intent: IntentOf<'place'>, { sent, hasLegalLevels }: Prepared) {
  if (intent.levels_after_fill !== 'if_refused') return intent.levels_after_fill === 'always';
  if (!hasLegalLevels) return false;
  return (
    run.refusedLevels.areRefusedOn(sent.symbol) || (await run.terminal.check(sent)).retcode === RETCODE.INVALID_STOPS
  );
}

function complete(intent: TradeIntent, market: Market): Prepared | Unsendable {
  // A symbol that the broker lacks goes out all the same: its rejection is the answer that callers expect.
  if (intent.kind === 'place' && needsQuote(intent) && market.symbol && !market.tick) return 'no_price';

  const completion = completeRequest(intent, market);
  if ('gone' in completion) return completion.gone;

  const { request: sent } = completion;
  const { netting, positions } = market;
  const closes = intent.kind === 'close' || intent.kind === 'close_by';
  const named = positions.find((open) => open.ticket === sent.position);
  const before = closes && named ? { volume: named.volume, time_update_msc: named.time_update_msc } : undefined;
  const { sl = 0, tp = 0 } = positionAddedTo(sent.type, market) ?? {};
  return {
    sent,
    netting,
    before,
    affected: netting ? positions[0] : named,
    netted: netting && sent.action === 'pending' ? { sl, tp } : undefined,
    hasLegalLevels:
      intent.kind === 'place' &&
      !!market.symbol &&
      !!market.tick &&
      mayBeRefusedOnEntry(sent, market.symbol, market.tick),
  };
}

/** Only what this kind of request needs. Positions come last, as the wait for a price would age them. */
async function readMarket(run: TerminalRun, intent: TradeIntent): Promise<Market> {
  const positions = async () => run.levels.correct(await run.terminal.positions(intent.symbol));
  const netted = async () =>
    (await run.nets()) && {
      netting: true,
      positions: await positions(),
      unlisted: run.levels.unlistedOn(intent.symbol),
    };
  switch (intent.kind) {
    case 'place': {
      const quote = await readQuote(run, intent);
      return { ...NOTHING_READ, ...quote, ...(quote.symbol && (await netted())) };
    }
    case 'close':
      return { ...NOTHING_READ, ...(await readQuote(run, intent)), positions: await positions() };
    case 'close_by':
    case 'levels':
      return { ...NOTHING_READ, positions: await positions() };
    case 'modify': {
      const [symbol, orders] = [await run.terminal.symbol(intent.symbol), await run.terminal.orders()];
      return { ...NOTHING_READ, symbol, orders, ...(await netted()) };
    }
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
  if (intent.kind === 'close') return !intent.price;
  return isMarketType(intent.type) && (!intent.price || intent.levels_after_fill === 'if_refused');
}
