/** A daily summary in words. Pure. */
import { DateTime } from 'luxon';
import { sum } from '../../trading/grid.js';
import { capitalized, counted } from '../../wording/for-person.js';
import { signedIn } from '../../wording/status.js';
import type { MoneyDay, NamedScore, NamedTrade, Score } from './day-figures.js';
import type { SummaryPeriod } from './schedule.js';

/** Telegram takes 4096 characters. */
const MAX_SUMMARY_LENGTH = 4000;
/** The lengths of its lists that are tried, until the text fits. */
const LIST_LENGTHS = [10, 5, 2];
const MAX_GROUPS = 10;
const MAX_GAPS = 3;
const MAX_NAME_LENGTH = 50;

export interface Summary extends SummaryPeriod {
  zone: string;
  groups: MoneyDay[];
  /** Why some trades may be missing, as sentences. */
  gaps: string[];
}

const localTime = (atMs: number, zone: string) =>
  DateTime.fromMillis(atMs, { zone, locale: 'en' }).toFormat('ccc d LLL, HH:mm');

export const summaryTitle = ({ endMs, zone }: Summary) => `Daily summary to ${localTime(endMs, zone)}`;

export function summaryText(summary: Summary): string {
  const most = Math.min(summary.groups.length, MAX_GROUPS);
  for (const rows of LIST_LENGTHS) {
    const text = textWith(summary, rows, most);
    if (text.length <= MAX_SUMMARY_LENGTH) return text;
  }
  for (let groups = most; ; groups--) {
    const text = textWith(summary, 0, groups);
    if (text.length <= MAX_SUMMARY_LENGTH || groups === 0) return text;
  }
}

function textWith({ fromMs, endMs, zone, groups, gaps }: Summary, rows: number, groupsShown: number): string {
  const leftOut = groups.length - groupsShown;
  return [
    `Summary from ${localTime(fromMs, zone)} to ${localTime(endMs, zone)} (${zone.replaceAll('_', ' ')})`,
    gapLines(gaps).join('\n'),
    ...groups.slice(0, groupsShown).map((group) => groupLines(group, rows).join('\n')),
    leftOut > 0 && `The dashboard has ${counted(leftOut, 'more total')}, in other currencies or other money.`,
    groups.length === 0 && (gaps.length > 0 ? 'No trades are on record.' : 'No trades, and nothing is open.'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function gapLines(gaps: readonly string[]): string[] {
  const more = gaps.length - MAX_GAPS;
  const rest = more > 0 ? [`Trades of ${counted(more, 'more account')} may be missing too.`] : [];
  return [...gaps.slice(0, MAX_GAPS), ...rest];
}

function groupLines(group: MoneyDay, rows: number): string[] {
  const { money, total, accounts, strategies, best, worst } = group;
  const signed = signedIn(shortened(group.currency));
  const scoreText = (score: Score) => `${signed(score.net)}, ${tradesText(score)}`;
  const scoreLine = (score: NamedScore) => `${shortened(score.name)}: ${scoreText(score)}`;
  const tradeLines = (label: string, trade?: NamedTrade) =>
    trade ? [`${label}: ${signed(trade.net)}, ${tradeText(trade)}`] : [];
  return [
    `${capitalized(money)} money: ${scoreText(total)}`,
    ...listUnder('By account:', accounts.map(scoreLine), rows),
    ...listUnder('By strategy:', strategies.map(scoreLine), rows),
    ...(total.trades > 1
      ? [...tradeLines('Best trade', best), ...tradeLines('Worst trade', worst)]
      : tradeLines('The trade', best)),
    ...openLines(group, rows, signed),
  ];
}

function openLines({ open, openProfit }: MoneyDay, rows: number, signed: (amount: number) => string): string[] {
  if (open.length === 0) return ['Nothing is open.'];
  const trades = counted(sum(open.map((held) => held.trades)), 'trade');
  const lines = open.map((held) => `${shortened(held.account)}: ${sizeText(held)}`);
  return [`Open now: ${trades}${openProfit === null ? '' : `, at ${signed(openProfit)}`}`, ...items(lines, rows)];
}

function tradesText({ trades, wins, losses }: Score): string {
  return trades === 0 ? 'no trade ended' : `${counted(trades, 'trade')} (${wins} won, ${losses} lost)`;
}

function tradeText(trade: NamedTrade): string {
  const by = trade.strategyName ? `, ${shortened(trade.strategyName)}` : '';
  return `${sizeText(trade)} on ${shortened(trade.account)}${by}`;
}

const sizeText = ({ side, lots, symbol }: Pick<NamedTrade, 'side' | 'lots' | 'symbol'>) =>
  `${side === 'buy' ? 'long' : 'short'} ${lots} ${shortened(symbol)}`;

function listUnder(heading: string, lines: readonly string[], rows: number): string[] {
  return lines.length > 0 && rows > 0 ? [heading, ...items(lines, rows)] : [];
}

function items(lines: readonly string[], rows: number): string[] {
  const rest = rows > 0 && lines.length > rows ? [`and ${lines.length - rows} more`] : [];
  return [...lines.slice(0, rows), ...rest].map((line) => `- ${line}`);
}

/** A name from a user or a broker stays on its line, so that it cannot pass for a figure of ours. */
function shortened(name: string): string {
  const line = name.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
  return line.length > MAX_NAME_LENGTH ? `${line.slice(0, MAX_NAME_LENGTH).replace(/\p{Cs}$/u, '')}…` : line;
}
