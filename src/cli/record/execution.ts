import type { Delay, QualityFigures, QualityReport, Slippage } from '../../record/quality/quality.dto.js';
import { counted } from '../../wording/for-person.js';
import { amountIn } from '../../wording/status.js';
import type { Operator } from '../runtime/operator.js';
import { facts, print, table, tell } from '../runtime/output.js';
import { moneyHeading, periodText, questionOf, tellGaps, type QuestionFlags } from './question.js';

const ROWS = {
  symbol: ({ by_symbol }) => by_symbol.map((row) => ({ ...row, name: row.symbol })),
  broker: ({ by_broker }) => by_broker.map((row) => ({ ...row, name: row.broker })),
  strategy: ({ by_strategy }) => by_strategy,
} satisfies Record<string, (report: QualityReport) => (QualityFigures & { name: string })[]>;

type Heading = keyof typeof ROWS;

const LEGEND = "In a table, a delay is the median, and slippage is an order's average and all orders' cost.";

export async function show(operator: Operator, named: string[], flags: QuestionFlags & { by: Heading }): Promise<void> {
  const { zone, fields } = await questionOf(operator, named, flags);
  const quality = await operator.call('get_execution_quality', fields);
  const measured = [quality, ...quality.others].filter(({ orders }) => orders > 0);
  const reports = measured.map((report) => reportText(report, flags.by));
  const last = reports.length > 0 ? LEGEND : 'No order was measured in this period.';
  print(flags, quality, [periodText(quality, zone), ...reports, last].join('\n\n'));
  tellGaps(flags, quality.gaps);
  if (quality.period_cut && !flags.json) tell('The period has too many fills, so only its latest part is shown.');
}

function reportText(report: QualityReport, heading: Heading): string {
  const amount = amountIn(report.currency ?? '');
  const costOf = ({ points, money, unpriced }: Slippage) => {
    const distance =
      points && `${counted(Math.abs(points.average), 'point')} ${points.average > 0 ? 'worse' : 'better'}`;
    const cost = money && `${money > 0 ? 'cost' : 'saved'} ${amount(Math.abs(money))}`;
    const parts = [points?.average && distance, cost, unpriced && `${unpriced} without a price`];
    return parts.filter(Boolean).join(', ') || 'none';
  };
  const slippage = (of?: Slippage) =>
    of && `${of.worse} worse and ${of.better} better of ${counted(of.count, 'order')}; slippage: ${costOf(of)}`;
  const delay = (of?: Delay) => of && `median ${of.median} ms, 95% within ${of.p95} ms`;
  const median = (of?: Delay) => of && `${of.median} ms`;
  const totals = facts({
    Orders: report.orders,
    'Signal to arrival': delay(report.signal_to_arrival_ms),
    'Arrival to send': delay(report.arrival_to_send_ms),
    'Send to answer': delay(report.send_to_answer_ms),
    'Against the signal': slippage(report.against_signal),
    'Against the quote': slippage(report.against_quote),
    'Against the level': slippage(report.against_level),
  });
  const rows = table<QualityFigures & { name: string }>(
    ROWS[heading](report),
    {
      [heading.toUpperCase()]: ({ name }) => name,
      ORDERS: ({ orders }) => orders,
      'TO ARRIVE': (row) => median(row.signal_to_arrival_ms),
      'TO SEND': (row) => median(row.arrival_to_send_ms),
      'TO ANSWER': (row) => median(row.send_to_answer_ms),
      'AGAINST SIGNAL': (row) => row.against_signal && costOf(row.against_signal),
      'AGAINST QUOTE': (row) => row.against_quote && costOf(row.against_quote),
      'AGAINST LEVEL': (row) => row.against_level && costOf(row.against_level),
    },
    '',
  );
  return `${moneyHeading(report)}\n${totals}\n\n${rows}`;
}
