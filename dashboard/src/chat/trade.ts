/** The view of open_trade: how it stands, a chart with its levels, and what each account loses at the stop. */
import { planInWords } from '../../../src/wording/exit-plan';
import { capitalized, counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { stateInWords } from '../instructions/states';
import { money, words } from '../ui/format';
import { candleChart, type Level } from './candle-chart';
import { badge, button, el, facts, hint, notice, row } from './elements';
import { host, openLink, read } from './host';
import { firstOf, folded, redraw, show } from './view';
import { priceWriter, sentence, timeInWords } from './words';

type Instruction = Schemas['Instruction'];
type Outcome = Schemas['AccountOutcome'];
type Trade = Schemas['OpenedTrade'];
type Candle = Schemas['CandleView'];

const CANDLES = 48;
const LONG_MESSAGE = 240;
const NEEDS_APPROVAL = 'A person would have to approve it first.';
const TIMEFRAMES = { M5: '5-minute', H1: 'Hourly', D1: 'Daily' };
const TONES = { teal: 'good', yellow: 'warning', red: 'bad', gray: 'plain' } as const;

/** What the view has learnt since the tool answered. */
const since: {
  /** Null if they could not be read. */
  chart?: { timeframe: keyof typeof TIMEFRAMES; candles: Candle[] } | null;
  instruction?: Instruction;
  check?: string;
  linkFailed?: boolean;
} = {};

const charted = ({ accounts }: Instruction) =>
  accounts.find(({ trade, state }) => trade && state === 'done') ?? accounts.find(({ trade }) => trade);

/** The candles end where the trade was asked for, so that an old chat does not show its levels on today's prices. */
async function readCandles(instruction: Instruction): Promise<void> {
  const { account, trade } = charted(instruction) ?? {};
  if (!trade) return;
  const chartOf = async (timeframe: keyof typeof TIMEFRAMES) => {
    const input = { account, symbol: trade.symbol, timeframe, to: instruction.created_at, limit: CANDLES };
    const candles = await read('get_candles', input);
    return candles?.length ? { timeframe, candles } : null;
  };
  const hourly = await chartOf('H1');
  const better = hourly && timeframeFor(trade, hourly.candles);
  since.chart = (better ? await chartOf(better) : null) ?? hourly;
}

/** On hourly candles, a tight stop would lie on its entry, and a wide one would flatten them. */
function timeframeFor({ price, sl }: Trade, hourly: Candle[]) {
  if (sl === null) return undefined;
  const range = Math.max(...hourly.map(({ high }) => high)) - Math.min(...hourly.map(({ low }) => low));
  const share = Math.abs(price - sl) / range;
  return share < 0.1 ? 'M5' : share > 2 ? 'D1' : undefined;
}

function instructionView(answered: Instruction) {
  const instruction = since.instruction ?? answered;
  const { state, test, accounts, note, words: asked } = instruction;
  const known = accounts.flatMap(({ account: id, name }) => (name === null ? [] : { id, name }));
  const { lead, rest } = splitMessage(instruction, sentence(instruction.message, known));
  const title = [asked.side, asked.symbol].filter((word) => typeof word === 'string').join(' ');
  // An account where it went wrong must not be among those that are folded away.
  const ranked = accounts.toSorted((a, b) => Number(a.state === 'done') - Number(b.state === 'done'));
  const shown = firstOf(ranked, 3);
  return [
    row(el('h1', '', capitalized(title) || 'Trade'), stateBadge(state, test)),
    lead && el('p', '', lead),
    rest && folded(() => hint(rest)),
    note && hint('Note: ', note),
    actions(instruction),
    chart(instruction),
    shown.map((outcome) => {
      const why = test && outcome.state === 'done' ? '' : sentence(outcome.message ?? '', known);
      return el(
        'section',
        '',
        row(el('h2', '', outcome.name ?? 'A removed account'), accounts.length > 1 && stateBadge(outcome.state, test)),
        !lead.includes(why) && el('p', '', why),
        outcome.trade && tradeFacts(outcome.trade),
      );
    }),
    accounts.length > shown.length && hint(`And ${counted(accounts.length - shown.length, 'more account')}.`),
    hint(`Asked for on ${timeInWords(instruction.created_at)}.`),
  ];
}

/** The badge says "Done" already. And a sentence on each account's ladder would push the chart out of sight. */
function splitMessage({ accounts, needs_approval: needsApproval }: Instruction, message: string) {
  const sentences = message.split(/(?<=\.) /).filter((each) => !['Done.', 'Not done.', NEEDS_APPROVAL].includes(each));
  const lead = sentences.splice(0, accounts.length > 1 && message.length > LONG_MESSAGE ? 2 : Infinity);
  return { lead: [...lead, ...(needsApproval ? [NEEDS_APPROVAL] : [])].join(' '), rest: sentences.join(' ') };
}

function stateBadge(state: Instruction['state'] | Outcome['state'], isTest?: boolean) {
  const [label, tone] = stateInWords(state, isTest);
  return badge(TONES[tone], label);
}

/** Approval is on Fillgate's own page, where a person is signed in. A click in here would prove nobody. */
function actions({ instruction, approval_url: url, approve_by: deadline, finished_at: finishedAt }: Instruction) {
  if (finishedAt !== null) return undefined;
  const open = async (link: string) => {
    since.linkFailed = !(await openLink(link));
    redraw();
  };
  const check = async () => {
    const latest = await read('get_instruction', { instruction });
    since.instruction = latest ?? since.instruction;
    if (latest && !since.chart) await readCandles(latest);
    since.check = latest ? 'It has not ended yet.' : 'It could not be checked. Ask in the chat.';
    redraw();
  };
  const canOpen = host.can.openLinks && !since.linkFailed;
  return [
    deadline && hint(`It can be approved until ${timeInWords(deadline)}.`),
    url && !canOpen && notice('plain', 'Review it at ', el('code', '', url)),
    el(
      'div',
      'actions',
      url && canOpen && button('Review in Fillgate', () => void open(url), 'primary'),
      host.can.serverTools && button('Check again', () => void check()),
    ),
    since.check && Object.assign(hint(since.check), { role: 'status' }),
  ];
}

function writerFor({ price, sl, tp }: Trade) {
  return priceWriter([price, sl, tp, ...(since.chart?.candles.map(({ close }) => close) ?? [])]);
}

function chart(instruction: Instruction) {
  const { name, trade } = charted(instruction) ?? {};
  if (!trade) return undefined;
  if (!since.chart) return hint(since.chart === null ? 'The candles could not be read.' : 'Reading the candles…');
  const write = writerFor(trade);
  const level = (kind: Level['kind'], price: number | null, label: string, ...more: string[]): Level[] =>
    price === null ? [] : [{ kind, price, labels: [`${label} ${write(price)}`, ...more] }];
  const levels = [
    level('entry', trade.price, 'Entry'),
    level('stop', trade.sl, 'Stop', ...(trade.loss_at_stop ? [money(-trade.loss_at_stop, trade.currency)] : [])),
    level('target', trade.tp, 'Target'),
    ...(trade.plan?.ladder ?? []).map(({ price, part }) => level('target', price, `${part}% at`)),
  ];
  const title = `${TIMEFRAMES[since.chart.timeframe]} bid candles of ${trade.symbol}`;
  const whose = instruction.accounts.length > 1 && name ? `, with the levels on ${name}` : '';
  return el('div', '', candleChart(title, since.chart.candles, levels.flat()), hint(title, whose));
}

function tradeFacts(trade: Trade) {
  const { type, lots, closes_lots: closes, price, sl, tp, loss_at_stop: loss, currency, plan } = trade;
  const write = writerFor(trade);
  const unmeasured = sl === null ? 'No limit: it has no stop' : 'Not known';
  const rules = plan ? planInWords(plan, { price: write, time: timeInWords }) : [];
  const opens = closes !== lots;
  return [
    facts({
      [`${capitalized(words(type))} at ${write(price)}`]: counted(lots, 'lot'),
      'Loses at its stop': opens && el('span', 'loss', loss === null ? unmeasured : money(loss, currency)),
      'Stop loss': opens && (sl === null ? 'None' : write(sl)),
      'Take profit': opens && (tp === null ? 'None' : write(tp)),
    }),
    rules.length > 0 && hint(`${rules.join('. ')}.`),
    closes !== undefined && hint(`It closes ${counted(closes, 'lot')} of the opposite position.`),
  ];
}

show({
  isAnswer: (body): body is Instruction => 'instruction' in body && 'accounts' in body,
  draw: instructionView,
  onAnswer: readCandles,
  unanswered: 'No answer reached this view. The trade may still have been sent, so check your positions first.',
});
