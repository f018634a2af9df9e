/** Trades, fills and notes as callers are shown them. Pure. */
import { wireTicket } from '../../platform/api/fields.js';
import { timeOf } from '../../platform/ids.js';
import { compact } from '../../trading/compact.js';
import { isTrade, netOf } from '../../trading/deals.js';
import type { Deal } from '../../trading/records.js';
import { hasName, type Name } from '../../wording/ids.js';
import type { Amounts } from '../fill.js';
import type { FillQuality } from '../pairing/fill-quality.js';
import { rOf } from '../pairing/trade-figures.js';
import type { StoredFill, StoredTrade, TradeNote } from '../record.entities.js';
import type { RecordedAccount } from '../recorded-accounts.js';
import { makerOf, strategyName, strategyOf, type Maker } from '../strategy.js';
import type { ExecutionView, FillView, NoteView, SourceView, TradeView } from './trade.dto.js';

type NamesById = ReadonlyMap<string, Name>;

const BY_BROKER: Partial<Record<Deal['reason'], FillView['cause']>> = {
  sl: 'stop_loss',
  tp: 'take_profit',
  so: 'stop_out',
  other: 'broker',
};
const BY_ENTRY: Record<Deal['entry'], FillView['cause']> = {
  in: 'order',
  out: 'order',
  inout: 'reversal',
  out_by: 'close_by',
};

export function ownersOf({ figures: { maker, endedBy } }: StoredTrade): string[] {
  return [maker.owner, endedBy?.owner].filter((owner) => owner !== undefined);
}

export function tradeView(trade: StoredTrade, { account, record }: RecordedAccount, names: NamesById): TradeView {
  const { figures } = trade;
  return {
    id: trade.id,
    account: account.id,
    account_name: account.name,
    position: wireTicket(trade.positionId),
    symbol: figures.symbol,
    side: figures.side,
    state: trade.closedAt ? 'closed' : 'open',
    opened_at: trade.openedAt.toISOString(),
    closed_at: trade.closedAt?.toISOString() ?? null,
    lots: figures.lots,
    open_lots: figures.openLots,
    entry_price: figures.entryPrice,
    exit_price: figures.exitPrice,
    partial_exits: figures.partialExits,
    source: sourceView(figures.maker, names),
    strategy: trade.strategy,
    note: figures.note,
    comment: figures.comment,
    first_stop: figures.firstStop,
    first_risk: figures.firstRisk,
    currency: record.currency,
    ...amountsView(figures),
    r: rOf(figures),
    ending: figures.ending,
    ended_by: figures.endedBy && sourceView(figures.endedBy, names),
    ...(figures.incomplete && { incomplete: true }),
  };
}

export function fillView(fill: StoredFill, names: NamesById): FillView {
  const { deal, effect, facts, quality } = fill;
  const byBroker = isTrade(deal) ? BY_BROKER[deal.reason] : 'broker';
  const { note, request, instruction } = facts.origin ?? {};
  return {
    deal: wireTicket(deal.ticket),
    order: wireTicket(deal.order),
    at: fill.at.toISOString(),
    broker_time: Math.floor(deal.time_msc / 1000),
    effect: effect === 'transfer' ? 'charge' : effect,
    lots: fill.lots,
    price: deal.price,
    ...amountsView(fill),
    cause: byBroker ?? BY_ENTRY[deal.entry],
    by: byBroker ? null : sourceView(makerOf(deal, facts.origin), names),
    ...compact({ note, request, instruction }),
    execution: quality && executionView(quality),
  };
}

export function noteView({ id, authorId, text }: TradeNote, callerId: string, names: NamesById): NoteView {
  const author = names.get(authorId)?.name ?? (hasName(authorId) ? 'No longer known' : authorId);
  return { id, at: timeOf(id).toISOString(), author, yours: authorId === callerId, text };
}

export function executionView(quality: FillQuality): ExecutionView {
  return compact({
    signal_to_arrival_ms: quality.signalToArrivalMs,
    arrival_to_send_ms: quality.arrivalToSendMs,
    send_to_answer_ms: quality.sendToAnswerMs,
    against_signal: quality.againstSignal,
    against_quote: quality.againstQuote,
    against_level: quality.againstLevel,
  });
}

function sourceView(maker: Maker, names: NamesById): SourceView {
  const { source: kind, owner: id, tag, magic, trigger } = maker;
  const name = strategyName(strategyOf(maker), names);
  return { kind, name, ...compact({ id, tag, trigger, magic: magic && wireTicket(magic) }) };
}

function amountsView(amounts: Amounts) {
  const { profit, commission, swap, fee } = amounts;
  return { profit, commission, swap, fee, net: netOf(amounts) };
}
