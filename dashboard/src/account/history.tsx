import { Button, NativeSelect } from '@mantine/core';
import { AreaSeries, type IChartApi } from 'lightweight-charts';
import { useEffect, useMemo, useState } from 'react';
import { api, type Schemas } from '../api/client';
import { Profit, State } from '../ui/badges';
import { ACCENT, chartLine, useChart } from '../ui/chart';
import { count, daysAgo, moment, money } from '../ui/format';
import { Facts, Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';
import { dealsCsv } from './deals-csv';

const PERIODS = [1, 7, 30, 90, 365].map((days) => ({ value: String(days), label: `Last ${count(days, 'day')}` }));

export function History() {
  const { path, account } = useAccount();
  const [days, setDays] = useState(7);
  const query = useMemo(() => ({ from: daysAgo(days), to: daysAgo(-1) }), [days]);
  const slowly = { refetchInterval: 60_000 };
  const deals = api.useQuery('get', '/v1/accounts/{account}/history/deals', { params: { path, query } }, slowly);
  const { data: sums } = api.useQuery('get', '/v1/accounts/{account}/performance', { params: { path, query } }, slowly);
  const curve = api.useQuery('get', '/v1/accounts/{account}/equity', { params: { path, query: { days } } }, slowly);

  const download = () => {
    const href = URL.createObjectURL(new Blob([dealsCsv(deals.data ?? [])], { type: 'text/csv' }));
    Object.assign(document.createElement('a'), { href, download: `deals-${account.login}.csv` }).click();
    URL.revokeObjectURL(href);
  };

  return (
    <>
      <Section
        title="Equity"
        actions={
          <NativeSelect
            aria-label="Period"
            size="xs"
            data={PERIODS}
            value={days}
            onChange={({ target }) => setDays(Number(target.value))}
          />
        }
      >
        {sums && (
          <Facts
            facts={{
              'Net result': <Profit amount={sums.net} />,
              'Closed trades': sums.trades,
              'Won / lost': `${sums.wins} / ${sums.losses}`,
              Costs: money(sums.commission + sums.swap + sums.fee),
            }}
          />
        )}
        <Loaded query={curve}>
          {({ points }) =>
            points.length < 2 ? (
              <Hint>The curve appears after the account has been connected for a while.</Hint>
            ) : (
              <EquityCurve points={points} />
            )
          }
        </Loaded>
      </Section>
      <Section
        title="Deals"
        actions={
          <Button size="xs" variant="default" disabled={!deals.data?.length} onClick={download}>
            Export CSV
          </Button>
        }
      >
        <Loaded query={deals}>
          {(rows) => (
            <Rows
              rows={rows.toReversed()}
              id={({ ticket }) => ticket}
              empty="No deals in this period. Choose a longer one."
              figures={['Lots', 'Price', 'Profit']}
              columns={{
                Time: ({ time_utc }) => moment(time_utc),
                Symbol: ({ symbol }) => symbol,
                Type: ({ type }) => <State of={type ?? 'other'} />,
                Way: ({ symbol, entry, reason }) => symbol && `${entry}, by ${reason}`,
                Comment: ({ comment }) => comment,
                Lots: ({ volume }) => volume || null,
                Price: ({ price }) => price || null,
                Profit: ({ profit }) => <Profit amount={profit} />,
              }}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}

const build = (chart: IChartApi) =>
  chart.addSeries(AreaSeries, { lineColor: ACCENT, lineWidth: 2, topColor: `${ACCENT}44`, bottomColor: `${ACCENT}00` });

function EquityCurve({ points }: Pick<Schemas['EquityCurve'], 'points'>) {
  const { chart, parts: series, canvas } = useChart('The equity curve', 240, build);
  useEffect(() => {
    series?.setData(chartLine(points));
    chart?.timeScale().fitContent();
  }, [chart, series, points]);
  return canvas;
}
