/** All the trades that match, as a file for a spreadsheet. */
import { SOURCE_NAMES } from '../../../src/wording/sources';
import type { Schemas } from '../api/client';
import { csvOf } from '../ui/csv';
import { endingOf } from './words';

export const PAGE_TRADES = 200;
const MAX_PAGES = 250;

type Trade = Schemas['Trade'];

export interface AllTrades {
  trades: Trade[];
  gaps: Schemas['RecordGap'][];
}

/** Reads every page, or throws. */
export async function readAllTrades(readPage: (before?: string) => Promise<Schemas['TradePage']>): Promise<AllTrades> {
  // By id, since a trade that closes meanwhile moves to a later page and comes again.
  const trades = new Map<string, Trade>();
  const gaps = new Map<string, Schemas['RecordGap']>();
  let before: string | undefined;
  for (let read = 0; read < MAX_PAGES; read++) {
    const page = await readPage(before);
    for (const trade of page.items) trades.set(trade.id, trade);
    for (const gap of page.gaps ?? []) gaps.set(gap.account, gap);
    if (page.next === null) return { trades: [...trades.values()], gaps: [...gaps.values()] };
    before = page.next;
  }
  const most = (MAX_PAGES * PAGE_TRADES).toLocaleString('en-US');
  throw new Error(`A file holds at most ${most} trades. Choose a shorter period, or fewer accounts.`);
}

/** `moneyOf` says whether an account's money is real, so that a sum in the spreadsheet can keep the kinds apart. */
export function tradesCsv(trades: Trade[], moneyOf: (account: string) => string | undefined): string {
  return csvOf(
    trades.map((trade) => ({
      opened_utc: trade.opened_at,
      closed_utc: trade.closed_at,
      account: trade.account_name,
      money: moneyOf(trade.account),
      position: trade.position,
      symbol: trade.symbol,
      side: trade.side,
      lots: trade.lots,
      open_lots: trade.open_lots,
      entry_price: trade.entry_price,
      exit_price: trade.exit_price,
      partial_exits: trade.partial_exits,
      first_stop: trade.first_stop,
      first_risk: trade.first_risk,
      currency: trade.currency,
      profit: trade.profit,
      commission: trade.commission,
      swap: trade.swap,
      fee: trade.fee,
      net: trade.net,
      r: trade.r,
      ending: endingOf(trade),
      ended_by: trade.ended_by?.name,
      source: SOURCE_NAMES[trade.source.kind],
      strategy: trade.source.name,
      tag: trade.source.tag,
      note: trade.note,
      comment: trade.comment,
      incomplete: trade.incomplete && 'yes',
    })),
  );
}
