import { Stack } from '@mantine/core';
import { counted } from '../../../src/wording/for-person';
import { api, type Schemas } from '../api/client';
import { pointsInWords } from '../trades/words';
import { elapsed, moment, money, NONE } from '../ui/format';
import { Facts, Hint, Loaded, Section, To, Warnings } from '../ui/layout';
import { Rows, TwoLines } from '../ui/rows';
import { SLOWLY, useChoices } from './choices';
import { Gaps } from './gaps';
import { accountsOf, MoneyGroups, moneyOf } from './money-groups';

type Report = Schemas['ExecutionReport'];
type Figures = Omit<Report['by_broker'][number], 'broker'>;
type Fill = Schemas['NotableFill'];

const DELAYS = {
  signal_to_arrival_ms: 'Signal to Fillgate',
  arrival_to_send_ms: 'Inside Fillgate',
  send_to_answer_ms: "Broker's answer",
} as const;
const SLIPPAGES = {
  against_signal: 'Against the signal',
  against_quote: 'Against the quote',
  against_level: 'At stops and limits',
} as const;

const entriesOf = <Key extends string>(labels: Record<Key, string>) => Object.entries(labels) as [Key, string][];

/** Each figure by its heading. */
const CELLS = Object.fromEntries([
  ...entriesOf(DELAYS).map(([name, label]) => [label, (row: Figures) => <Delay of={row[name]} />] as const),
  ...entriesOf(SLIPPAGES).map(([name, label]) => [label, (row: Figures) => <Slippage of={row[name]} />] as const),
]);

export function Execution() {
  const { scope, filters } = useChoices();
  const query = { ...scope, strategy: filters.strategy, symbol: filters.symbol };
  const read = api.useQuery('get', '/v1/execution', { params: { query } }, SLOWLY);
  return (
    <Loaded query={read}>
      {({ gaps, others, period_cut, from_utc, ...first }) => (
        <>
          <Gaps gaps={gaps} />
          {period_cut && (
            <Warnings texts={[`The period has too many fills. These figures begin at ${moment(from_utc)}.`]} />
          )}
          <MoneyGroups<Report> groups={[first, ...others]} headline={({ orders }) => counted(orders, 'order')}>
            {(report) =>
              report.orders > 0 ? (
                <Quality report={report} />
              ) : (
                <Hint>No order was measured in this period. Choose a longer one, or fewer filters.</Hint>
              )
            }
          </MoneyGroups>
        </>
      )}
    </Loaded>
  );
}

function Quality({ report }: { report: Report }) {
  const symbols = report.by_symbol.map((row) => {
    const isQuotedTwoWays = report.by_symbol.some((other) => other !== row && other.symbol === row.symbol);
    return { ...row, name: isQuotedTwoWays ? `${row.symbol}, in points of ${row.point ?? NONE}` : row.symbol };
  });
  return (
    <>
      <Section title="Delays and slippage">
        <Facts
          large
          columns={3}
          facts={Object.fromEntries(Object.entries(CELLS).map(([label, cell]) => [label, cell(report)]))}
        />
        <Hint>
          <span className="wrap">
            {moneyOf(report)}, on {accountsOf(report)}: {counted(report.orders, 'order')}. A delay is the median.
            Slippage is what all fills together cost or saved. An order's slippage against its signal includes that
            against the quote.
          </span>
        </Hint>
      </Section>
      {report.cut && <Hint>Some lists are too long to show whole. They keep the rows with the most orders.</Hint>}
      <By title="By broker" heading="Broker" rows={report.by_broker.map((row) => ({ ...row, name: row.broker }))} />
      <By title="By symbol" heading="Symbol" rows={symbols} />
      <By title="By hook and strategy" heading="Strategy" rows={report.by_strategy} />
      <Notable title="Costliest fills" fills={report.worst} />
      <Notable title="Slowest fills" fills={report.slowest} />
    </>
  );
}

function By({ title, heading, rows }: { title: string; heading: string; rows: (Figures & { name: string })[] }) {
  return (
    <Section title={title}>
      <Stack gap="sm" className="brief-rows">
        <Rows
          rows={rows}
          id={(row) => rows.indexOf(row)}
          empty="None."
          figures={['Orders', ...Object.keys(CELLS)]}
          columns={{ [heading]: ({ name }) => name, Orders: ({ orders }) => counted(orders, 'order'), ...CELLS }}
        />
      </Stack>
    </Section>
  );
}

function Delay({ of }: { of: Schemas['DelayFigures'] | undefined }) {
  if (!of) return NONE;
  return <TwoLines first={elapsed(Math.round(of.median))} second={`95% in ${elapsed(Math.round(of.p95))}`} />;
}

function costInWords(cost: number | null | undefined): string {
  if (cost == null) return 'Not priced';
  return cost === 0 ? 'None' : `${cost > 0 ? 'Cost' : 'Saved'} ${money(Math.abs(cost))}`;
}

function Slippage({ of }: { of: Schemas['SlippageFigures'] | undefined }) {
  if (!of) return NONE;
  const details = [
    `${of.worse} of ${of.count} worse`,
    of.points?.average && `${pointsInWords(of.points.average)} on average`,
    of.unpriced && `${of.unpriced} not priced`,
  ];
  return (
    <TwoLines
      first={costInWords(of.money)}
      second={<span className="wrap">{details.filter(Boolean).join('\n')}</span>}
    />
  );
}

function Notable({ title, fills }: { title: string; fills: Fill[] }) {
  if (fills.length === 0) return null;
  const delayOf = ({ execution }: Fill) => entriesOf(DELAYS).reduce((ms, [name]) => ms + (execution[name] ?? 0), 0);
  return (
    <Section title={title}>
      <Rows
        rows={fills}
        id={({ trade, order }) => `${trade} ${order}`}
        empty="None."
        figures={['Delay', 'Slippage']}
        columns={{
          Fill: (fill) => (
            <TwoLines
              first={
                <To path={`/performance/trades/${fill.trade}`}>
                  {fill.side === 'buy' ? 'Bought' : 'Sold'} {fill.lots} {fill.symbol}
                </To>
              }
              second={moment(fill.at)}
            />
          ),
          Strategy: ({ name, account_name }) => (
            <div className="wrap">
              <TwoLines first={name} second={account_name} />
            </div>
          ),
          Delay: (fill) => (delayOf(fill) > 0 ? elapsed(delayOf(fill)) : NONE),
          Slippage: ({ execution: { against_signal, against_level, against_quote } }) => {
            const slippage = against_signal ?? against_level ?? against_quote;
            if (!slippage) return NONE;
            return (
              <TwoLines
                first={costInWords(slippage.money)}
                second={slippage.points !== 0 && pointsInWords(slippage.points)}
              />
            );
          },
        }}
      />
    </Section>
  );
}
