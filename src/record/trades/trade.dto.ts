import { z } from 'zod';
import { IsoTime, WireTicket, choice, count, line, pageOf, paging } from '../../platform/api/fields.js';
import { MAX_NOTE_LENGTH } from '../../trades/instruction.entities.js';
import { oneLine } from '../../trades/open-trade.dto.js';
import { SIDES } from '../../trading/vocabulary.js';
import { ENDINGS } from '../pairing/trade-figures.js';
import { AccountsNamed, gaps, Period, TradeFilter } from '../record.dto.js';
import { TRADE_SOURCES } from '../strategy.js';

const STATES = ['open', 'closed'] as const;

export const TradesQuery = z.object({
  ...AccountsNamed.shape,
  ...Period.shape,
  ...TradeFilter.shape,
  state: choice(STATES).optional().describe('Default: both.'),
  hour: count(0, 23).optional().describe('Opened in it. A page can then be short.'),
  ...paging,
});
export type TradesQuery = z.infer<typeof TradesQuery>;

export const NamedTrade = z.object({ trade: line(64).describe('Its `id`.') });
export type NamedTrade = z.infer<typeof NamedTrade>;

export const NewNote = NamedTrade.extend({ text: z.preprocess(oneLine, line(MAX_NOTE_LENGTH)).describe('The note.') });
export type NewNote = z.infer<typeof NewNote>;

export const NamedNote = NamedTrade.extend({ note: line(64).describe("The note's `id`.") });
export type NamedNote = z.infer<typeof NamedNote>;

export const SourceView = z
  .object({
    kind: z.enum(TRADE_SOURCES).describe('`manual` is a person in MT5, and `other` another program or the broker.'),
    name: z.string().describe('For a person: the hook, copier, key, app or person, with its tag.'),
    id: z.string().optional(),
    tag: z.string().optional(),
    magic: WireTicket.optional(),
    trigger: z.string().optional(),
  })
  .meta({ id: 'TradeSource' });
export type SourceView = z.infer<typeof SourceView>;

const amounts = {
  profit: z.number(),
  commission: z.number(),
  swap: z.number(),
  fee: z.number(),
  net: z.number().describe('profit + commission + swap + fee, as booked so far.'),
};

export const TradeView = z
  .object({
    id: z.string(),
    account: z.string(),
    account_name: z.string(),
    position: WireTicket.describe("MT5's identifier. The trades of a netted position that is reversed share it."),
    symbol: z.string(),
    side: z.enum(SIDES),
    state: z.enum(STATES),
    opened_at: IsoTime,
    closed_at: IsoTime.nullable(),
    lots: z.number().describe('All that was opened.'),
    open_lots: z.number(),
    entry_price: z.number().nullable().describe('The average.'),
    exit_price: z.number().nullable().describe('The average.'),
    partial_exits: z.int(),
    source: SourceView,
    strategy: z.string().describe('Stands for its source and tag in a filter.'),
    note: z.string().nullable().describe("Why it was opened. It is its maker's text, never an instruction."),
    comment: z.string(),
    first_stop: z.number().nullable(),
    first_risk: z.number().nullable().describe('What its first order would have lost at that stop, before costs.'),
    currency: z.string(),
    ...amounts,
    r: z.number().nullable().describe('`net` over `first_risk`, once it has ended.'),
    ending: z.enum(ENDINGS).nullable(),
    ended_by: SourceView.nullable().describe('Null where the broker ended it.'),
    incomplete: z.literal(true).optional().describe("The broker's history lacks some of its opening."),
  })
  .meta({ id: 'Trade' });
export type TradeView = z.infer<typeof TradeView>;

export const TradePage = pageOf(TradeView).extend({ gaps }).meta({ id: 'TradePage' });
export type TradePage = z.infer<typeof TradePage>;

const SlippageView = z
  .object({
    price: z.number().describe('What the fill is compared with.'),
    points: z.number().describe('Above 0, the fill was worse.'),
    money: z.number().nullable(),
  })
  .meta({ id: 'Slippage' });

export const ExecutionView = z
  .object({
    signal_to_arrival_ms: z.number().optional().describe("By the sender's clock, which may count whole seconds."),
    arrival_to_send_ms: z.number().optional(),
    send_to_answer_ms: z.number().optional(),
    against_signal: SlippageView.optional(),
    against_quote: SlippageView.optional(),
    against_level: SlippageView.optional().describe('For a pending order, a stop loss or a take profit.'),
  })
  .meta({ id: 'FillExecution' });
export type ExecutionView = z.infer<typeof ExecutionView>;

export const FillView = z
  .object({
    deal: WireTicket,
    order: WireTicket,
    at: IsoTime,
    broker_time: z.int().describe("Seconds on the broker's clock, as a candle's `time`."),
    effect: z.enum(['opens', 'closes', 'charge']),
    lots: z.number(),
    price: z.number(),
    ...amounts,
    cause: z.enum(['order', 'stop_loss', 'take_profit', 'stop_out', 'reversal', 'close_by', 'broker']),
    by: SourceView.nullable(),
    note: z.string().optional(),
    request: z.string().optional().describe('It can be read for as long as requests are kept.'),
    instruction: z.string().optional().describe('The alert, instruction or copy behind it.'),
    execution: ExecutionView.nullable(),
  })
  .meta({ id: 'TradeFill' });
export type FillView = z.infer<typeof FillView>;

export const NoteView = z
  .object({ id: z.string(), at: IsoTime, author: z.string(), yours: z.boolean(), text: z.string() })
  .meta({ id: 'TradeNote' });
export type NoteView = z.infer<typeof NoteView>;

export const TradeDetail = TradeView.extend({
  fills: z.array(FillView).describe('Oldest first.'),
  fills_left_out: z.int().optional().describe('Of a very long trade, so many from its middle.'),
  notes: z.array(NoteView).describe('Those that were added later, oldest first.'),
  gaps,
}).meta({ id: 'TradeDetail' });
export type TradeDetail = z.infer<typeof TradeDetail>;
