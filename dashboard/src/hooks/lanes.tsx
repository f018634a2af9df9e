import { Code } from '@mantine/core';
import { counted } from '../../../src/wording/for-person';
import { api, at, http, type Schemas } from '../api/client';
import { useNames } from '../api/names';
import { Action } from '../ui/form';
import { Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Rows, usePage } from '../ui/rows';
import { useHook } from './context';

export function Lanes() {
  const { hook } = useHook();
  const { page, pager } = usePage(hook.targets);
  return (
    <>
      <Hint>A lane is what this hook holds on one account, symbol and tag. Its alerts touch nothing else.</Hint>
      {hook.targets.length === 0 && <Hint>It has no targets.</Hint>}
      {page.map(({ account }) => (
        <AccountLanes key={account} hook={hook.id} account={account} />
      ))}
      {pager}
    </>
  );
}

function managedStops(owned: Schemas['Owned'], { hook, tag, symbol }: Schemas['Lane']): string {
  const kinds = owned.managed_stops
    .filter((stop) => stop.hook === hook && stop.tag === tag && stop.symbol === symbol)
    .flatMap(({ trailing, break_even, ladder, close_at }) => [
      trailing && 'trailing',
      break_even && 'break-even',
      ladder.length > 0 && 'partial profits',
      close_at && 'closing time',
    ]);
  return [...new Set(kinds.filter(Boolean))].join(', ') || 'none';
}

function AccountLanes({ hook, account }: { hook: string; account: string }) {
  const owned = api.useQuery('get', '/v1/accounts/{account}/owned', at({ account }));
  return (
    <Section title={useNames([account]).get(account)?.name ?? 'A removed account'}>
      <Loaded query={owned}>
        {(read) => (
          <>
            {!read.live && <Warnings texts={['The account is not connected. This is what was last known.']} />}
            <Rows
              rows={read.lanes.filter((lane) => lane.hook === hook)}
              id={({ symbol, tag }) => `${symbol} ${tag ?? ''}`}
              empty="The hook holds nothing here."
              columns={{
                Symbol: ({ symbol }) => symbol,
                Tag: ({ tag }) => (tag ? <Code>{tag}</Code> : 'none'),
                Holds: ({ positions, orders, unresolved }) =>
                  `${counted(positions.length, 'position')}, ${counted(orders.length, 'order')}${unresolved ? `, ${unresolved} not known yet` : ''}`,
                'Managed stops': (lane) => managedStops(read, lane),
              }}
              actions={({ symbol, tag }) => (
                <Action
                  label="Release"
                  title={`Release ${symbol}`}
                  needs="manage"
                  send={() =>
                    http.POST('/v1/accounts/{account}/owned/release', {
                      ...at({ account }),
                      body: { hook, symbol, tag: tag ?? undefined },
                    })
                  }
                >
                  The positions stay open and become yours: no alert closes them, and managed stops end.
                </Action>
              )}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}
