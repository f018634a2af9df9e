import type { Report, Results } from '../../record/performance/performance.dto.js';
import { SOURCE_NAMES } from '../../wording/sources.js';
import { amountIn, signedIn } from '../../wording/status.js';
import type { Operator } from '../runtime/operator.js';
import { facts, print, table } from '../runtime/output.js';
import { moneyHeading, periodText, questionOf, tellGaps, type QuestionFlags } from './question.js';

const ROWS = {
  strategy: ({ by_strategy }) => by_strategy,
  source: ({ by_source }) => by_source.map((row) => ({ ...row, name: SOURCE_NAMES[row.source] })),
  symbol: ({ by_symbol }) => by_symbol.map((row) => ({ ...row, name: row.symbol })),
  day: ({ by_day }) => by_day.map((row) => ({ ...row, name: row.day })),
  hour: ({ by_hour }) => by_hour.map((row) => ({ ...row, name: `${String(row.hour).padStart(2, '0')}:00` })),
} satisfies Record<string, (report: Report) => (Results & { name: string })[]>;

type Heading = keyof typeof ROWS;

export async function show(operator: Operator, named: string[], flags: QuestionFlags & { by: Heading }): Promise<void> {
  const { zone, fields } = await questionOf(operator, named, flags);
  const performance = await operator.call('get_performance', { ...fields, source: flags.source });
  const reports = [performance, ...performance.others].map((report) => reportText(report, flags.by));
  print(flags, performance, [periodText(performance, zone), ...reports].join('\n\n'));
  tellGaps(flags, performance.gaps);
}

const percent = (share: number | null) => (share === null ? null : `${share}%`);

function reportText(report: Report, heading: Heading): string {
  const { currency, trades, wins, losses } = report;
  if (!currency) return 'No account is on record yet.';
  const amount = amountIn(currency);
  const signed = signedIn(currency);
  const ifKnown = (value: number | null) => (value === null ? null : signed(value));
  const parts = (['profit', 'commission', 'swap', 'fee'] as const).filter((part) => report[part] !== 0);
  const totals = facts({
    Net: signed(report.net),
    'Made up of': parts.length > 1 ? parts.map((part) => `${part} ${signed(report[part])}`).join(', ') : null,
    Trades: `${trades} (${wins} won, ${losses} lost)`,
    'Win rate': percent(report.win_rate),
    Expectancy: ifKnown(report.expectancy),
    'Average R': report.average_r,
    'Profit factor': report.profit_factor,
    Drawdown: amount(report.max_drawdown),
    'Open now': ifKnown(report.open_profit),
    Transfers: report.transfers === 0 ? null : `${signed(report.transfers)}, not part of the net`,
  });
  const rows = table<Results & { name: string }>(
    ROWS[heading](report),
    {
      [heading.toUpperCase()]: ({ name }) => name,
      NET: ({ net }) => signed(net),
      TRADES: (row) => row.trades,
      'WIN RATE': ({ win_rate }) => percent(win_rate),
      EXPECTANCY: ({ expectancy }) => ifKnown(expectancy),
      'AVERAGE R': ({ average_r }) => average_r,
      'PROFIT FACTOR': ({ profit_factor }) => profit_factor,
      DRAWDOWN: ({ max_drawdown }) => amount(max_drawdown),
    },
    '',
  );
  return `${moneyHeading(report)}\n${totals}\n\n${rows}`.trimEnd();
}
