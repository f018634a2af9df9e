import { Anchor, Group, Table, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import { sum } from '../../../src/trading/grid';
import { answerOf, at, type BodyOf, http, type Schemas } from '../api/client';
import { useCopierOfPosition } from '../copiers/on-account';
import { Profit, State } from '../ui/badges';
import type { Field } from '../ui/fields';
import { Action } from '../ui/form';
import { moment, money } from '../ui/format';
import { Hint, To } from '../ui/layout';
import { Frame, Line, Rows, usePage } from '../ui/rows';
import { useAccount } from './context';
import { holdingOf } from './holding';
import { Modify } from './modify';
import { ChangePlan, PositionPlan } from './position-plan';
import { Price } from './prices';
import { sendTrade } from './send-trade';

type Position = Schemas['PositionView'];
type Order = Schemas['PendingOrderView'];

const DEALS_AGAIN_MS = 3000;
const PULLED_FOR = {
  news: 'for the news',
  blackouts: 'for a blackout',
  trading_hours: 'outside the trading hours',
  flatten_before_weekend: 'for the weekend',
};

/** The gateway closes the whole position when asked for more, which would turn a slip of 5 for 0.5 into a full close. */
const lotsToClose = (held: number): Field<'volume'> => ({
  name: 'volume',
  label: 'Lots',
  kind: 'number',
  hint: 'Empty closes all of it.',
  check: (lots) => (Number(lots) > held ? `That is more than the ${held} lots that the position holds.` : undefined),
});

function Title({ row, copier }: { row: Position | Order; copier?: Schemas['Copier'] }) {
  const { volume, symbol, ticket } = holdingOf(row);
  return (
    <div>
      <Group gap={6} wrap="nowrap">
        <State of={row.type ?? 'other'} />
        <span>{volume}</span>
        <Anchor
          component={Link}
          to={`?${new URLSearchParams({ symbol })}`}
          replace
          fw={600}
          onClick={() => scrollTo({ top: 0 })}
        >
          {symbol}
        </Anchor>
      </Group>
      <Text size="xs" c="dimmed">
        Ticket {ticket}
      </Text>
      {copier && (
        <Text size="xs" className="wrap">
          Copied by <To path={`/copiers/${copier.id}`}>{copier.name}</To>
        </Text>
      )}
      {'pulled' in row && row.pulled && (
        <Text size="xs" fw={600}>
          Taken off {PULLED_FOR[row.pulled.by]}. Due back {moment(row.pulled.until)}.
        </Text>
      )}
    </div>
  );
}

function priceColumn<Term extends string>(account: string, term: Term) {
  return (row: Record<Term, number> & { symbol: string }) => (
    <Price account={account} symbol={row.symbol} of={row[term]} />
  );
}

/** MT5 books commission on a position's deals. They are read again only when its lots change, or while they trail it. */
function Costs({ position: { identifier, type, volume, swap } }: { position: Position }) {
  const { path } = useAccount();
  const areAll = (deals: Schemas['DealView'][] = []) =>
    sum(deals.map((deal) => (deal.type === type ? deal.volume : -deal.volume))) === volume;
  const { data } = useQuery({
    queryKey: ['deals of a position', path, identifier, type, volume],
    queryFn: () =>
      answerOf(http.GET('/v1/accounts/{account}/positions/{position}/deals', at({ ...path, position: identifier }))),
    staleTime: 'static',
    refetchInterval: ({ state }) =>
      areAll(state.data) ? false : DEALS_AGAIN_MS * (state.dataUpdateCount + state.errorUpdateCount),
  });
  return (
    <div>
      {money(data?.length ? sum(data.flatMap(({ commission, fee }) => [commission, fee])) : null)}
      {swap !== 0 && (
        <Text size="xs" c="dimmed">
          Swap {money(swap)}
        </Text>
      )}
    </div>
  );
}

function Close({ position: { ticket, type, volume, symbol } }: { position: Position }) {
  const { account, path, named } = useAccount();
  return (
    <Action<BodyOf<'close_position'>, unknown>
      label="Close"
      title={`Close ${type} ${volume} ${symbol} on ${named}`}
      verb="Close position"
      needs="trade"
      fields={[lotsToClose(volume)]}
      send={(body) =>
        sendTrade(account.id, `close ${ticket}`, (header) =>
          http.POST('/v1/accounts/{account}/positions/{position}/close', {
            params: { path: { ...path, position: ticket }, header },
            body,
          }),
        )
      }
    />
  );
}

export function Positions({ rows }: { rows: Position[] }) {
  const { account } = useAccount();
  const { page, pager } = usePage(rows);
  const copierOf = useCopierOfPosition(account.id, rows.length > 0);
  if (rows.length === 0) return <Hint>No open positions.</Hint>;

  const columns: Record<string, (row: Position) => ReactNode> = {
    Position: (row) => <Title row={row} copier={copierOf(row)} />,
    'Opened at': priceColumn(account.id, 'price_open'),
    Now: priceColumn(account.id, 'price_current'),
    'Stop loss': priceColumn(account.id, 'sl'),
    'Take profit': priceColumn(account.id, 'tp'),
    Commission: (row) => <Costs position={row} />,
    Profit: ({ profit }) => <Profit amount={profit} />,
  };
  const headings = Object.keys(columns);
  const figures = headings.slice(1);
  return (
    <>
      <Frame headings={headings} figures={figures} withActions>
        {page.map((row) => {
          const holding = holdingOf(row);
          return (
            <Fragment key={holding.id}>
              <Line
                cells={Object.fromEntries(Object.entries(columns).map(([heading, cell]) => [heading, cell(row)]))}
                figures={figures}
                actions={
                  <>
                    <Modify holding={holding} />
                    <ChangePlan position={row} />
                    <Close position={row} />
                  </>
                }
              />
              {row.plan && (
                <Table.Tr className="managed-stops">
                  <Table.Td colSpan={headings.length + 1}>
                    <PositionPlan position={row} plan={row.plan} />
                  </Table.Td>
                </Table.Tr>
              )}
            </Fragment>
          );
        })}
      </Frame>
      {pager}
    </>
  );
}

export function Orders({ rows }: { rows: Order[] }) {
  const { account, path, named } = useAccount();
  return (
    <Rows
      rows={rows}
      id={({ ticket }) => ticket}
      empty="No pending orders."
      figures={['Price', 'Stop loss', 'Take profit']}
      columns={{
        Order: (row) => <Title row={row} />,
        Price: priceColumn(account.id, 'price_open'),
        'Stop loss': priceColumn(account.id, 'sl'),
        'Take profit': priceColumn(account.id, 'tp'),
      }}
      actions={(row) => (
        <>
          {!row.pulled && <Modify holding={holdingOf(row)} />}
          <Action
            label="Cancel"
            title={`Cancel the order for ${row.volume_current} ${row.symbol} on ${named}`}
            verb="Cancel order"
            needs="trade"
            send={() =>
              sendTrade(account.id, `cancel ${row.ticket}`, (header) =>
                http.DELETE('/v1/accounts/{account}/orders/{order}', {
                  params: { path: { ...path, order: row.ticket }, header },
                }),
              )
            }
          />
        </>
      )}
    />
  );
}
