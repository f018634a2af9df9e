import { Button, Code, NativeSelect, Text } from '@mantine/core';
import { useMemo, useState } from 'react';
import { capitalized, counted } from '../../../src/wording/for-person';
import { api, type Schemas } from '../api/client';
import { Profit, State } from '../ui/badges';
import { csvOf, saveCsv } from '../ui/csv';
import { CureButton } from '../ui/failure';
import { daysAgo, moment, money, words } from '../ui/format';
import { Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';
import { EquityChart } from './equity-chart';
import { useEquityCurve } from './equity-curve';
import { Price } from './prices';

const PERIODS = [1, 7, 30, 90, 365].map((days) => ({ value: String(days), label: `Last ${counted(days, 'day')}` }));
const CSV_COLUMNS =
  'time_utc ticket order position symbol type entry reason volume price profit commission swap fee magic comment';

export function History() {
  const { path, account } = useAccount();
  const [days, setDays] = useState(7);
  const query = useMemo(() => ({ from: daysAgo(days), to: daysAgo(-1) }), [days]);
  const slowly = { refetchInterval: 60_000 };
  const deals = api.useQuery('get', '/v1/accounts/{account}/history/deals', { params: { path, query } }, slowly);
  const curve = useEquityCurve(account.id, days);

  const download = () => saveCsv(`deals-${account.login}`, csvOf(deals.data ?? [], CSV_COLUMNS.split(' ')));
  const choices = new URLSearchParams({ account: account.id, period: `${days}d` });

  return (
    <>
      <Section
        title="Equity"
        actions={
          <>
            <CureButton cure={{ label: 'See its results', path: `/performance?${choices}` }} />
            <CureButton cure={{ label: 'See its trades', path: `/performance/trades?${choices}` }} />
            <NativeSelect
              aria-label="Period"
              data={PERIODS}
              value={days}
              onChange={({ target }) => setDays(Number(target.value))}
            />
          </>
        }
      >
        <Loaded query={curve}>{(read) => <EquityChart curve={read} />}</Loaded>
      </Section>
      <Section
        title="Deals"
        hint="The broker's own entries, with deposits and withdrawals."
        actions={
          <Button variant="default" disabled={!deals.data?.length} onClick={download}>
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
              figures={['Price', 'Commission', 'Swap', 'Profit']}
              columns={{
                Time: ({ time_utc }) => moment(time_utc),
                Deal: (deal) => <Deal {...deal} />,
                Ticket: ({ ticket, position, symbol }) => (
                  <div>
                    {ticket}
                    {symbol && (
                      <Text size="xs" c="dimmed">
                        Position {position}
                      </Text>
                    )}
                  </div>
                ),
                Comment: ({ comment }) => <Comment text={comment} />,
                Price: ({ symbol, price }) => price > 0 && <Price {...path} symbol={symbol} of={price} />,
                Commission: ({ symbol, commission, fee }) =>
                  (symbol || commission + fee !== 0) && money(commission + fee),
                Swap: ({ swap }) => swap !== 0 && money(swap),
                Profit: ({ profit }) => <Profit amount={profit} />,
              }}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}

/** Fillgate's own comment is put in words. Any other is shown as it was typed. */
function Comment({ text }: { text: string }) {
  if (text === 'kill_switch') return 'Kill switch';
  return text && <Code className="wrap">{text}</Code>;
}

const ENTRIES = { in: 'Opened', out: 'Closed', inout: 'Turned round', out_by: 'Closed by its opposite' };
const REASONS = {
  client: 'by hand in MT5',
  mobile: 'by hand on a phone',
  web: 'by hand on the web',
  expert: 'by Fillgate or a robot',
  sl: 'at its stop loss',
  tp: 'at its take profit',
  so: 'by a stop-out',
  other: 'by the broker',
};

function Deal({ type, volume, symbol, entry, reason, profit }: Schemas['DealView']) {
  if (type === 'balance') return profit < 0 ? 'Withdrawal' : 'Deposit';
  if (type !== 'buy' && type !== 'sell')
    return `${capitalized(words(type ?? 'other').replace(/^so /, 'stop-out '))} ${symbol}`;
  return (
    <div>
      <State of={type} /> {volume} {symbol}
      <Text size="xs" c="dimmed">
        {ENTRIES[entry]} {REASONS[reason]}
      </Text>
    </div>
  );
}
