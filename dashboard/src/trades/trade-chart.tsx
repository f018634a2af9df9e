import { NativeSelect } from '@mantine/core';
import { type AutoscaleInfo, LineStyle } from 'lightweight-charts';
import { useEffect, useMemo, useState } from 'react';
import { useCandleSeries } from '../account/candle-series';
import { including } from '../account/chart-scale';
import { useSymbol } from '../account/prices';
import { api, Refusal, type Schemas } from '../api/client';
import { ACCENT, DOWN } from '../ui/chart';
import { localTime } from '../ui/format';
import { Hint, Loaded, Section } from '../ui/layout';
import { useFilter } from '../ui/rows';
import { chartWindow, clockInWords } from './chart-window';
import { sideOf } from './words';

type Trade = Schemas['TradeDetail'];

const EXIT_COLOR = '#6b727b';
/** For the moment before the symbol's own are known. */
const USUAL_DIGITS = 5;

export function TradeChart({ trade }: { trade: Trade }) {
  const { account, symbol, opened_at, closed_at } = trade;
  const [wanted, setTimeframe] = useFilter('candles');
  const [shownAtMs] = useState(Date.now);
  const dealt = trade.fills.filter(({ effect }) => effect !== 'charge');
  const lastedS = ((closed_at ? Date.parse(closed_at) : shownAtMs) - Date.parse(opened_at)) / 1000;
  const { offered, query } = chartWindow(
    { lastedS, endedS: closed_at ? dealt.at(-1)?.broker_time : undefined },
    wanted,
  );
  const candles = api.useQuery(
    'get',
    '/v1/accounts/{account}/symbols/{symbol}/candles',
    { params: { path: { account, symbol }, query } },
    { refetchInterval: 15_000 },
  );
  const isAway = candles.error instanceof Refusal && candles.error.code === 'account_not_connected';
  const [first] = dealt;
  return (
    <Section
      title="Chart"
      actions={
        <NativeSelect
          aria-label="Each candle covers"
          value={query.timeframe}
          data={offered.map(({ name, label }) => ({ value: name, label }))}
          onChange={({ target }) => setTimeframe(target.value)}
        />
      }
    >
      {isAway && !candles.data ? (
        <Hint>The candles come from the account's terminal. They appear here once it is connected again.</Hint>
      ) : (
        <Loaded query={candles}>
          {(read) =>
            first && read[0] && read[0].time <= first.broker_time ? (
              <>
                <Drawn key={query.timeframe} trade={trade} candles={read} />
                <Hint>
                  An arrow up is a buy and an arrow down a sell, with its lots.{' '}
                  {clockInWords(first.broker_time * 1000 - Date.parse(`${localTime(first.at)}Z`))}
                </Hint>
              </>
            ) : (
              <Hint>The terminal has no such candles from the start of this trade. Try longer ones.</Hint>
            )
          }
        </Loaded>
      )}
    </Section>
  );
}

function Drawn({ trade, candles }: { trade: Trade; candles: Schemas['CandleView'][] }) {
  const { side, fills: all, symbol, entry_price, exit_price, first_stop } = trade;
  const digits = useSymbol(trade.account, symbol).data?.digits ?? USUAL_DIGITS;
  const fills = useMemo(
    () =>
      all
        .filter(({ effect }) => effect !== 'charge')
        .map((fill) => ({ type: sideOf({ side }, fill), time_msc: fill.broker_time * 1000, volume: fill.lots })),
    [all, side],
  );
  const label = `${symbol} candles, with the trade's entries, exits and first stop`;
  const { chart, series, canvas } = useCandleSeries(label, { candles, fills, digits });

  useEffect(() => {
    if (!series) return;
    const lines = [
      { title: 'Entry', price: entry_price ?? 0, color: ACCENT },
      { title: 'Exit', price: exit_price ?? 0, color: EXIT_COLOR },
      { title: 'First stop', price: first_stop ?? 0, color: DOWN },
    ].filter(({ price }) => price > 0);
    const prices = lines.map(({ price }) => price);
    for (const line of series.priceLines()) series.removePriceLine(line);
    for (const line of lines) series.createPriceLine({ ...line, lineStyle: LineStyle.Dashed });
    series.applyOptions({
      priceLineVisible: false,
      lastValueVisible: false,
      autoscaleInfoProvider: (own: () => AutoscaleInfo | null) => including(own(), prices),
    });
  }, [series, entry_price, exit_price, first_stop]);

  useEffect(() => chart?.timeScale().fitContent(), [chart]);
  return canvas;
}
