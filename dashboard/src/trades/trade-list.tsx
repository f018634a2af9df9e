import { NativeSelect, Stack, Text } from '@mantine/core';
import { Price } from '../account/prices';
import { api, type Schemas } from '../api/client';
import { useAccounts } from '../api/session';
import { SLOWLY, useChoices } from '../performance/choices';
import { Gaps } from '../performance/gaps';
import { hourInWords, inR } from '../performance/words';
import { moneyKind, Profit } from '../ui/badges';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { Rows, TwoLines, useCursor, useFilter } from '../ui/rows';
import { ExportTrades } from './export';
import { endingOf, heldFor, titleOf } from './words';

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

const STATES = ['open', 'closed'] as const;
const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

export function TradeList() {
  const { scope, filters } = useChoices();
  const [namedState, setState] = useFilter('state');
  const [namedHour, setHour] = useFilter('hour');
  const state = STATES.find((each) => each === namedState);
  const hour = HOURS.find((each) => String(each) === namedHour);
  const query = { ...scope, ...filters, state, hour };
  const { query: cursor, pager } = useCursor();
  const page = api.useQuery('get', '/v1/trades', { params: { query: { ...query, ...cursor } } }, SLOWLY);
  const actions = (
    <>
      <NativeSelect
        aria-label="Open or closed"
        value={state ?? ''}
        data={[
          { value: '', label: 'Open and closed' },
          { value: 'open', label: 'Open' },
          { value: 'closed', label: 'Closed' },
        ]}
        onChange={({ target }) => setState(target.value)}
      />
      <NativeSelect
        aria-label="Opened in the hour"
        value={hour ?? ''}
        data={[
          { value: '', label: 'Any hour' },
          ...HOURS.map((each) => ({ value: String(each), label: hourInWords(each) })),
        ]}
        onChange={({ target }) => setHour(target.value)}
      />
      <ExportTrades key={JSON.stringify(query)} query={query} />
    </>
  );
  return (
    <>
      <Gaps gaps={page.data?.gaps} />
      <Section title="Trades" actions={actions}>
        <Loaded query={page}>
          {({ items, next }) => (
            <>
              <Trades
                trades={items}
                empty={
                  next
                    ? 'None so far. Next looks further back.'
                    : 'No trades match. Choose a longer period, or fewer filters.'
                }
              />
              {pager(next)}
            </>
          )}
        </Loaded>
        <Hint>Open trades come first, then those that ended in the period, the latest first.</Hint>
      </Section>
    </>
  );
}

function Trades({ trades, empty }: { trades: Schemas['Trade'][]; empty: string }) {
  const { data: accounts = [] } = useAccounts();
  const kinds = new Map(accounts.map((account) => [account.id, moneyKind(account)]));
  return (
    <Stack gap="sm" className="brief-rows trade-rows">
      <Rows
        rows={trades}
        id={({ id }) => id}
        empty={empty}
        figures={['Net']}
        columns={{
          Trade: (trade) => (
            <div>
              <To path={`/performance/trades/${trade.id}`}>{titleOf(trade)}</To>
              <Text size="xs" c="dimmed">
                <Price {...trade} of={trade.entry_price ?? 0} />
                {trade.exit_price !== null && (
                  <>
                    {' '}
                    to <Price {...trade} of={trade.exit_price} />
                  </>
                )}
              </Text>
            </div>
          ),
          Strategy: ({ source, note }) => (
            <div className="wrap">
              {source.name}
              <Text size="xs" c="dimmed" lineClamp={1}>
                {note}
              </Text>
            </div>
          ),
          Account: ({ account, account_name }) => (
            <div className="wrap">
              <TwoLines first={account_name} second={kinds.get(account)} />
            </div>
          ),
          Opened: ({ opened_at }) => (
            <TwoLines first={dates.format(new Date(opened_at))} second={times.format(new Date(opened_at))} />
          ),
          Ended: (trade) => (
            <TwoLines first={endingOf(trade)} second={trade.closed_at && <>after {heldFor(trade)}</>} />
          ),
          Net: ({ net, currency, r, state }) => (
            <TwoLines
              first={<Profit amount={net} currency={currency} />}
              second={state === 'open' ? 'booked so far' : r !== null && inR(r)}
            />
          ),
        }}
      />
    </Stack>
  );
}
