import { Alert, Badge, Code, Text } from '@mantine/core';
import { useParams } from 'react-router';
import { Price } from '../account/prices';
import { api, at, type Schemas } from '../api/client';
import { useFollowWorkspace } from '../api/session';
import { Gaps } from '../performance/gaps';
import { inR } from '../performance/words';
import { MoneyKind, Profit } from '../ui/badges';
import { CureButton } from '../ui/failure';
import { moment, money, NONE } from '../ui/format';
import { Facts, Hint, LoadedPage, Page, Section, To } from '../ui/layout';
import { Maker } from './maker';
import { Notes } from './notes';
import { TradeTimeline } from './timeline';
import { TradeChart } from './trade-chart';
import { endingOf, titleOf } from './words';

type Trade = Schemas['TradeDetail'];

export function TradePage() {
  const { trade = '' } = useParams();
  const query = api.useQuery('get', '/v1/trades/{trade}', at({ trade }));
  return (
    <LoadedPage title="Trade" query={query}>
      {(read) => <Details key={read.id} trade={read} />}
    </LoadedPage>
  );
}

function Details({ trade }: { trade: Trade }) {
  const { data: account } = api.useQuery('get', '/v1/accounts/{account}', at({ account: trade.account }));
  useFollowWorkspace(account?.workspace);
  const ofStrategy = new URLSearchParams({ strategy: trade.strategy, period: 'all' });
  return (
    <Page
      title={titleOf(trade)}
      badges={
        <>
          <Badge color={trade.state === 'open' ? 'blue' : 'gray'}>{endingOf(trade)}</Badge>
          {account && <MoneyKind account={account} />}
        </>
      }
      actions={<CureButton cure={{ label: 'See its strategy', path: `/performance?${ofStrategy}` }} />}
    >
      <Gaps gaps={trade.gaps} />
      {trade.incomplete && (
        <Alert color="yellow">The broker's history lacks some of its opening, so its figures are not whole.</Alert>
      )}
      <Section title="Result">
        <Figures trade={trade} />
      </Section>
      <Section title="Why it was opened">
        <Text size="sm" className="wrap">
          <Maker source={trade.source} />
        </Text>
        {trade.note ? <Text className="wrap">{trade.note}</Text> : <Hint>No reason was given with it.</Hint>}
        {trade.comment && trade.comment !== trade.source.tag && (
          <Hint>
            Its comment at the broker: <Code className="wrap">{trade.comment}</Code>
          </Hint>
        )}
      </Section>
      <TradeChart trade={trade} />
      <Section title="Timeline">
        <TradeTimeline trade={trade} />
      </Section>
      <Notes trade={trade} />
    </Page>
  );
}

function Figures({ trade }: { trade: Trade }) {
  const { account, symbol, currency, first_stop, first_risk } = trade;
  const price = (of: number | null) => <Price account={account} symbol={symbol} of={of ?? 0} />;
  return (
    <>
      <Facts
        large
        facts={{
          [trade.state === 'open' ? 'Booked so far' : 'Net result']: <Profit amount={trade.net} currency={currency} />,
          'Against the risk': inR(trade.r),
          'First risk': money(first_risk, currency),
          'First stop': first_stop === null ? 'None' : price(first_stop),
        }}
      />
      <Facts
        facts={{
          Opened: moment(trade.opened_at),
          'Average entry': price(trade.entry_price),
          Ended: trade.closed_at ? moment(trade.closed_at) : NONE,
          'Average exit': price(trade.exit_price),
          'Before costs': <Profit amount={trade.profit} />,
          'Commission and fees': money(trade.commission + trade.fee),
          Swap: money(trade.swap),
          'Partial exits': trade.partial_exits,
          Account: <To path={`/accounts/${account}`}>{trade.account_name}</To>,
          'Position ticket': trade.position,
        }}
      />
    </>
  );
}
