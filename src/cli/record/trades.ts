import type { Zone } from 'luxon';
import type { ExecutionView, FillView, TradeDetail, TradeView } from '../../record/trades/trade.dto.js';
import { counted } from '../../wording/for-person.js';
import { ENDING_NAMES } from '../../wording/sources.js';
import { amountIn, signedIn } from '../../wording/status.js';
import type { Operator } from '../runtime/operator.js';
import { facts, print, printable, table, tell } from '../runtime/output.js';
import { questionOf, tellGaps, type QuestionFlags } from './question.js';
import { readZone, timeIn } from './times.js';

type ListFlags = QuestionFlags & Partial<Record<'state' | 'limit' | 'before', string>>;

const sizeOf = ({ side, lots, symbol }: TradeView) => `${side} ${lots} ${symbol}`;

export async function list(operator: Operator, named: string[], flags: ListFlags): Promise<void> {
  const { source, state, limit, before } = flags;
  const { zone, fields } = await questionOf(operator, named, flags);
  const page = await operator.call('list_trades', { ...fields, source, state, limit, before });
  const text = table(
    page.items,
    {
      [`ENDED (${zone.name})`]: ({ closed_at }) => (closed_at ? timeIn(zone)(closed_at) : 'open'),
      ACCOUNT: ({ account_name }) => account_name,
      TRADE: sizeOf,
      STRATEGY: (trade) => trade.source.name,
      NET: ({ net, currency }) => signedIn(currency)(net),
      R: ({ r }) => r,
      ENDING: ({ ending }) => ending && ENDING_NAMES[ending],
      ID: ({ id }) => id,
    },
    'No trades are on record for this.',
  );
  print(flags, page, text);
  tellGaps(flags, page.gaps);
  if (page.next && !flags.json) tell(`For older trades, add --before ${page.next}`);
}

export async function show(operator: Operator, id: string, flags: QuestionFlags): Promise<void> {
  const zone = readZone(flags.timeZone);
  await operator.reachHosts();
  const trade = await operator.call('get_trade', { trade: id.toLowerCase() });
  const notes = trade.notes.map(({ at, author, text }) => printable(`${timeIn(zone)(at)}  ${author}: ${text}`));
  const parts = [factsOf(trade, zone), fillsOf(trade, zone), notes.join('\n')];
  print(flags, trade, parts.filter(Boolean).join('\n\n'));
  tellGaps(flags, trade.gaps);
}

export async function addNote(operator: Operator, id: string, words: string[], flags: QuestionFlags): Promise<void> {
  await operator.reachHosts();
  const trade = await operator.call('add_trade_note', { trade: id.toLowerCase(), text: words.join(' ') });
  print(flags, trade, printable(`The note was added to ${sizeOf(trade)} on ${trade.account_name}.`));
}

function factsOf(trade: TradeDetail, zone: Zone): string {
  const { ending, ended_by: by, first_risk: risk, first_stop: stop } = trade;
  const signed = signedIn(trade.currency);
  const at = (iso: string, price: number | null) => `${timeIn(zone)(iso)} ${zone.name}${price ? `, at ${price}` : ''}`;
  const costs = (['commission', 'swap', 'fee'] as const).filter((cost) => trade[cost] !== 0);
  return facts({
    Trade: `${sizeOf(trade)} on ${trade.account_name}`,
    Strategy: trade.source.name,
    Reason: trade.note,
    Opened: at(trade.opened_at, trade.entry_price),
    Closed: trade.closed_at && at(trade.closed_at, trade.exit_price),
    'Still open': trade.state === 'open' ? counted(trade.open_lots, 'lot') : undefined,
    Ending: ending && `${ENDING_NAMES[ending]}${by ? ` (${by.name})` : ''}`,
    'First stop': stop,
    'First risk': risk === null ? undefined : amountIn(trade.currency)(risk),
    Profit: signed(trade.profit),
    Costs: costs.map((cost) => `${cost} ${signed(trade[cost])}`).join(', '),
    [trade.state === 'open' ? 'Net so far' : 'Net']: signed(trade.net),
    R: trade.r,
    History: trade.incomplete && "The broker's history lacks some of its opening.",
  });
}

function fillsOf({ fills, fills_left_out: leftOut, currency }: TradeDetail, zone: Zone): string {
  const rows = table<FillView>(
    fills,
    {
      TIME: ({ at }) => timeIn(zone)(at),
      FILL: ({ effect, lots, price }) => (effect === 'charge' ? 'charge' : `${effect} ${lots} at ${price}`),
      BY: ({ by, cause }) => by?.name ?? `The ${cause.replaceAll('_', ' ')}`,
      NET: ({ net }) => signedIn(currency)(net),
      DELAY: ({ execution }) => execution && delayOf(execution),
      SLIPPAGE: ({ execution }) => execution && slippageOf(execution),
    },
    '',
  );
  return leftOut ? `${rows}\nLeft out from its middle: ${counted(leftOut, 'fill')}.` : rows;
}

function delayOf(execution: ExecutionView): string | undefined {
  const { signal_to_arrival_ms: arrive, arrival_to_send_ms: send, send_to_answer_ms: answer } = execution;
  const known = Object.entries({ arrive, send, answer }).flatMap(([step, ms]) =>
    ms === undefined ? [] : `${ms} ms to ${step}`,
  );
  return known.join(', ') || undefined;
}

function slippageOf({ against_signal: signal, against_level: level, against_quote: quote }: ExecutionView) {
  const known = Object.entries({ signal, level, quote }).flatMap(([price, slippage]) => {
    if (!slippage) return [];
    const { points } = slippage;
    const distance = `${counted(Math.abs(points), 'point')} ${points > 0 ? 'worse' : 'better'} than`;
    return `${points === 0 ? 'at' : distance} the ${price}`;
  });
  return known.join(', ') || undefined;
}
