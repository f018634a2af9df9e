import { counted } from '../../../src/wording/for-person';
import { api, type Schemas } from '../api/client';
import { Profit } from '../ui/badges';
import { money } from '../ui/format';
import { Facts, Hint, Loaded, Section } from '../ui/layout';
import type { FilterChange } from '../ui/rows';
import { Breakdown } from './breakdown';
import { Calendar } from './calendar';
import { SLOWLY, useChoices } from './choices';
import { StrategyCurves } from './curves';
import { Gaps } from './gaps';
import { accountsOf, MoneyGroups, moneyOf } from './money-groups';
import { daysInWords, inR, percent, ratio } from './words';

type Report = Schemas['PerformanceReport'];

export function Results() {
  const { scope, filters } = useChoices();
  const query = { ...scope, ...filters, curves: true };
  const read = api.useQuery('get', '/v1/performance', { params: { query } }, SLOWLY);
  return (
    <Loaded query={read}>
      {({ gaps, others, ...first }) => (
        <>
          <Gaps gaps={gaps} />
          <MoneyGroups<Report> groups={[first, ...others]} headline={({ net }) => <Profit amount={net} />}>
            {(report) => <GroupResults report={report} isOneOfSeveral={others.length > 0} />}
          </MoneyGroups>
        </>
      )}
    </Loaded>
  );
}

function GroupResults({ report, isOneOfSeveral }: { report: Report; isOneOfSeveral: boolean }) {
  const { period, scope, searchWith } = useChoices();
  const accounts = isOneOfSeveral && { account: report.accounts.map(({ id }) => id), money: '' };
  const tradesPath = (change: FilterChange) => `/performance/trades${searchWith({ ...accounts, ...change })}`;
  const dates = { from: period === 'all' ? (report.by_day[0]?.day ?? scope.to) : scope.from, to: scope.to };
  return (
    <>
      <Section title="Result" actions={<Hint>{daysInWords(dates.from, dates.to)}</Hint>}>
        <Headline report={report} />
      </Section>
      {report.cut && <Hint>Some lists are too long to show whole. They keep the latest days and largest results.</Hint>}
      {report.by_day.length === 0 ? (
        <Hint>Nothing was traded in this period. Choose a longer one, or fewer filters.</Hint>
      ) : (
        <>
          <Calendar days={report.by_day} dates={dates} zone={scope.time_zone} tradesPath={tradesPath} />
          <StrategyCurves report={report} />
          <Breakdown report={report} tradesPath={tradesPath} />
        </>
      )}
    </>
  );
}

function Headline({ report }: { report: Report }) {
  const { currency, trades, wins, losses, transfers, open_profit } = report;
  const apart = [
    transfers !== 0 && `deposits and withdrawals of ${money(transfers, currency)}`,
    open_profit && `the ${money(open_profit, currency)} at which open positions stand now`,
  ].filter(Boolean);
  return (
    <>
      <Facts
        large
        facts={{
          'Net result': <Profit amount={report.net} currency={currency} />,
          'Closed trades': trades,
          'Win rate': percent(report.win_rate),
          'Profit factor': wins > 0 && losses === 0 ? 'No loss' : ratio(report.profit_factor),
          'Average trade': <Profit amount={report.expectancy} />,
          'Average R': inR(report.average_r),
          'Deepest drawdown': money(report.max_drawdown),
          Costs: money(report.commission + report.swap + report.fee),
        }}
      />
      <Hint>
        <span className="wrap">
          {moneyOf(report)}, on {accountsOf(report)}: {counted(wins, 'trade')} won and {losses} lost, after costs.
          {apart.length > 0 && ` Not in the result: ${apart.join(', and ')}.`}
        </span>
      </Hint>
    </>
  );
}
