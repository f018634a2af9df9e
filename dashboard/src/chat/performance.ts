/** The view of get_performance. Each currency and kind of money has its own part, and none is added to another. */
import { counted } from '../../../src/wording/for-person';
import { SOURCE_NAMES } from '../../../src/wording/sources';
import type { Schemas } from '../api/client';
import { money } from '../ui/format';
import { el, facts, hint, notice, profit, row, titled } from './elements';
import { resultChart } from './result-chart';
import { firstOf, folded, show } from './view';
import { dayInWords, moneyBadge, sentence } from './words';

type Performance = Schemas['Performance'];
type Report = Schemas['PerformanceReport'];
type Results = Pick<Report, 'net' | 'trades' | 'win_rate'>;

const NAMES_SHOWN = 4;
const percent = (rate: number) => `${Number(rate.toFixed(1))}%`;

function performanceView(answer: Performance, input: Record<string, unknown>) {
  const { from_utc: from, to_utc: to, time_zone: zone, others, gaps = [] } = answer;
  const known = [answer, ...others].flatMap(({ accounts }) => accounts);
  const filters = filtersInWords(input, [answer, ...others]);
  return [
    row(el('h1', '', 'Performance'), hint(`${dayInWords(from, zone)} to ${dayInWords(to, zone)}`)),
    filters && hint(`Only: ${filters}.`),
    gaps.length > 0 &&
      notice(
        'warning',
        el('strong', '', 'Some trades may be missing'),
        firstOf(gaps, 2).map(({ message }) => el('p', '', sentence(message, known))),
      ),
    reportSection(answer, true),
    others.length > 0 && hint('Other currencies and kinds of money are counted apart.'),
    others.map((report) => reportSection(report, false)),
  ];
}

/** The answer does not repeat its filters, and without them a part would be taken for the whole. */
function filtersInWords({ symbol, source, strategy }: Record<string, unknown>, reports: Report[]): string {
  const strategyName = reports.flatMap((report) => report.by_strategy)[0]?.name ?? 'one strategy';
  const sourceName = Object.entries(SOURCE_NAMES).find(([kind]) => kind === source)?.[1] ?? 'one source';
  const named = [
    typeof symbol === 'string' && symbol,
    Boolean(source) && sourceName,
    Boolean(strategy) && strategyName,
  ];
  return named.filter(Boolean).join(', ');
}

function reportSection(report: Report, isFirst: boolean) {
  const { accounts, currency, net, trades, open_profit: openProfit, transfers } = report;
  if (accounts.length === 0) return el('p', '', 'No trades are recorded yet.');
  const names = accounts.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const title =
    names.join(', ') + (accounts.length > names.length ? ` and ${accounts.length - names.length} more` : '');
  const costs = report.commission + report.swap + report.fee;
  const isEmpty = trades === 0 && report.by_day.length === 0 && net === 0;
  const apart = [
    openProfit && `open positions stand at ${money(openProfit, currency)}`,
    transfers && `${money(Math.abs(transfers), currency)} was paid ${transfers > 0 ? 'in' : 'out'}`,
  ].filter(Boolean);
  return el(
    'section',
    '',
    row(el('h2', '', title), report.money && moneyBadge(report.money)),
    isEmpty
      ? el('p', '', 'No trade is recorded for this period.')
      : [
          el(
            'p',
            '',
            el('span', 'headline', profit(net, currency)),
            ' ',
            el('span', 'hint unbroken', costs < 0 ? `after costs of ${money(-costs)}` : 'after costs'),
          ),
          isFirst ? details(report) : [hint(recordOf(report)), folded(() => details(report))],
        ],
    apart.length > 0 && hint(`Not counted: ${apart.join(', and ')}.`),
  );
}

function figures(report: Report) {
  const { trades, win_rate: rate, expectancy, profit_factor: factor, average_r: r } = report;
  return facts(
    {
      'Closed trades': String(trades),
      'Win rate': rate !== null && percent(rate),
      Expectancy: expectancy !== null && profit(expectancy),
      'Profit factor': factor === null ? trades > 0 && 'No loss' : factor.toFixed(2),
      'Average R': r !== null && r.toFixed(2),
      Drawdown: money(report.max_drawdown),
    },
    'many',
  );
}

function details(report: Report) {
  const { by_strategy: strategies, by_symbol: symbols, by_hour: hours, cut } = report;
  const byHour = hours.map((each) => resultRow(`${String(each.hour).padStart(2, '0')}:00`, each));
  return [
    figures(report),
    resultChart(report),
    el(
      'div',
      'columns',
      largest('By strategy', strategies, ({ name }) => name),
      largest('By symbol', symbols, ({ symbol }) => symbol),
    ),
    byHour.length > 1 && folded(() => titled('By the hour of opening', [el('div', 'columns', byHour)])),
    cut && hint('The lists have only the latest days and the largest results. The totals have everything.'),
  ];
}

function largest<Row extends Results>(title: string, rows: Row[], nameOf: (row: Row) => string) {
  const shown = firstOf(
    rows.toSorted((a, b) => Math.abs(b.net) - Math.abs(a.net)),
    3,
  ).toSorted((a, b) => b.net - a.net);
  const rest = rows.length - shown.length;
  return (
    shown.length > 0 &&
    titled(title, [shown.map((each) => resultRow(nameOf(each), each)), rest > 0 && hint(`And ${rest} more.`)])
  );
}

const recordOf = ({ trades, win_rate: rate }: Results) =>
  rate === null ? 'no trade closed' : `${counted(trades, 'trade')}, ${percent(rate)} won`;

const resultRow = (name: string, results: Results) =>
  row([name, ' ', el('span', 'hint unbroken', recordOf(results))], profit(results.net));

show({
  isAnswer: (body): body is Performance => 'others' in body,
  draw: performanceView,
  unanswered: 'The figures did not reach this view.',
});
