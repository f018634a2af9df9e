import { Button, Group, SimpleGrid, Stack, Switch, Table, Text } from '@mantine/core';
import { Fragment } from 'react';
import { counted } from '../../../src/wording/for-person';
import { Price } from '../account/prices';
import { api, type Schemas } from '../api/client';
import { useMay } from '../api/session';
import { StatusBadge } from '../hooks/labels';
import { Profit, State } from '../ui/badges';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { Rows, useFilter, usePage } from '../ui/rows';
import { Sentence } from '../ui/sentence';
import { useAlignment } from './alignment';
import { useCopier } from './context';
import { COMPARED_STATUSES, followerStatus } from './words';

type Comparison = Schemas['CopierComparison'];
type Leader = Comparison['leader'];
type Follower = Schemas['ComparedFollower'];
type Copy = Schemas['ComparedCopy'];
type Align = ((follower?: string) => void) | undefined;

/** Each read asks every follower's terminal, so a large copier is read less often. */
const FEW_FOLLOWERS = 6;
const READ_EVERY_MS = { few: 2000, many: 5000 };

export function SideBySide() {
  const { copier, path } = useCopier();
  const [only, setOnly] = useFilter('follower');
  const comparison = api.useQuery(
    'get',
    '/v1/copiers/{copier}/comparison',
    { params: { path, query: { follower: only || undefined } } },
    { refetchInterval: READ_EVERY_MS[copier.followers.length > FEW_FOLLOWERS ? 'many' : 'few'] },
  );
  const { preview, dialog } = useAlignment();
  const align = useMay('manage') && copier.status !== 'ending' ? preview : undefined;
  return (
    <>
      {only && (
        <Group>
          <Button variant="default" onClick={() => setOnly('')}>
            Show all followers
          </Button>
        </Group>
      )}
      <Loaded query={comparison}>
        {(read) => (
          <>
            <LeaderPositions leader={read.leader} />
            <ComparedFollowers comparison={read} align={align} />
          </>
        )}
      </Loaded>
      {dialog}
    </>
  );
}

function LeaderPositions({ leader: { account, name, terminal, positions, more } }: { leader: Leader }) {
  const price = (term: 'price' | 'sl' | 'tp') => (row: Schemas['LeaderPosition']) => (
    <Price account={account} symbol={row.symbol} of={row[term] ?? 0} />
  );
  const isAway = terminal !== 'connected';
  return (
    <Section title={`Leader: ${name}`} hint={isAway ? 'It cannot be read now. This is what was last seen.' : undefined}>
      <Rows
        rows={positions}
        id={({ position }) => position}
        empty={isAway ? 'It had no open positions.' : 'No open positions. Its next trade will show here.'}
        figures={['Opened at', 'Stop loss', 'Take profit', 'Profit']}
        columns={{
          Position: (row) => <Trade {...row} />,
          'Opened at': price('price'),
          'Stop loss': price('sl'),
          'Take profit': price('tp'),
          Profit: ({ profit }) => <Profit amount={profit} />,
        }}
      />
      {more > 0 && <To path={`/accounts/${account}`}>See the other {more} on its account</To>}
    </Section>
  );
}

function Trade({ side, lots, symbol }: { side: string; lots: number; symbol: string }) {
  return (
    <Group gap={6} style={{ rowGap: 0 }}>
      <State of={side} />
      <span>
        {lots} <b>{symbol}</b>
      </span>
    </Group>
  );
}

function ComparedFollowers({ comparison, align }: { comparison: Comparison; align: Align }) {
  const { leader, followers, summary } = comparison;
  const [show, setShow] = useFilter('show');
  const { page, pager } = usePage(followers.filter(({ status }) => !show || status !== 'in_line'));
  return (
    <>
      <Group justify="space-between" gap="xs">
        <Text fw={500} className="wrap">
          <Sentence text={summary} />
        </Text>
        <Group>
          {(followers.length > FEW_FOLLOWERS || show) && (
            <Switch
              label="Hide those in line"
              checked={show !== ''}
              onChange={({ target }) => setShow(target.checked ? 'differing' : '')}
            />
          )}
          {align && followers.filter(({ alignable }) => alignable).length > 1 && (
            <Button onClick={() => align()}>Bring all into line</Button>
          )}
        </Group>
      </Group>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        {page.map((follower) => (
          <FollowerCard key={follower.account} leader={leader} follower={follower} align={align} />
        ))}
      </SimpleGrid>
      {pager}
    </>
  );
}

function FollowerCard({ leader, follower, align }: { leader: Leader; follower: Follower; align: Align }) {
  const { copier } = useCopier();
  const { account, name, status, summary, alignable, copies, more } = follower;
  const set = copier.followers.find((each) => each.account === account);
  const standing = set && followerStatus(set, copier);
  const badges = (
    <>
      {standing && (set.status !== 'active' || copier.status !== 'active') && <StatusBadge status={standing} />}
      <StatusBadge status={COMPARED_STATUSES[status]} />
    </>
  );
  return (
    <Section title={name} actions={badges}>
      {(copies.length === 0 || status === 'unknown') && (
        <Hint>{status === 'in_line' ? 'It holds no copies.' : <Sentence text={summary} />}</Hint>
      )}
      {copies.length > 0 && <Copies leader={leader} follower={follower} />}
      {more > 0 && <To path={`?follower=${account}`}>Show {more} more</To>}
      <Group justify="space-between" gap="xs" fz="sm">
        <Group>
          <To path={`/accounts/${account}`}>Account</To>
          <To path={`/copiers/${copier.id}/log?follower=${account}`}>Its log</To>
        </Group>
        {align && alignable && (
          <Button variant="light" onClick={() => align(account)}>
            Bring into line
          </Button>
        )}
      </Group>
    </Section>
  );
}

function Copies({ leader, follower: { account, copies } }: { leader: Leader; follower: Follower }) {
  return (
    <Table className="side-by-side">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>The leader holds</Table.Th>
          <Table.Th>This account holds</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {copies.map((copy, index) => (
          <Fragment key={index}>
            <Table.Tr>
              <Table.Td>
                <Originals leader={leader} copy={copy} />
              </Table.Td>
              <Table.Td>
                <Held account={account} copy={copy} />
              </Table.Td>
            </Table.Tr>
            {copy.differences.length > 0 && (
              <Table.Tr className="reasons">
                <Table.Td colSpan={2}>
                  <Stack gap={4} p="xs" bdrs="sm" bg="var(--page)">
                    {copy.differences.map((difference, place) => (
                      <Text key={place} size="sm">
                        <Sentence text={difference.message} facts={{ account }} />
                      </Text>
                    ))}
                  </Stack>
                </Table.Td>
              </Table.Tr>
            )}
          </Fragment>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Originals({ leader, copy }: { leader: Leader; copy: Copy }) {
  const originals = leader.positions.filter(({ position }) => copy.positions.includes(position));
  if (originals.length === 0)
    return <Hint>{leader.more > 0 && copy.positions.length > 0 ? 'Not listed here' : 'Nothing: it has closed'}</Hint>;
  return originals.map((original) => (
    <div key={original.position}>
      <Trade {...original} />
      <Levels {...original} account={leader.account} />
    </div>
  ));
}

function Held({ account, copy: { symbol, held, target } }: { account: string; copy: Copy }) {
  if (!held) return <Hint>Not known</Hint>;
  return (
    <>
      {held.side ? <Trade side={held.side} lots={held.lots} symbol={symbol} /> : <Hint>Nothing</Hint>}
      {held.side && <Levels {...held} account={account} symbol={symbol} />}
      {target.side && target.lots !== held.lots && (
        <Text size="xs" c="dimmed">
          Its share is {counted(target.lots, 'lot')}
        </Text>
      )}
    </>
  );
}

function Levels({
  account,
  symbol,
  sl,
  tp,
}: {
  account: string;
  symbol: string;
  sl: number | null;
  tp: number | null;
}) {
  return (
    <Group gap="xs" fz="xs" c="dimmed" style={{ rowGap: 0 }}>
      {Object.entries({ Stop: sl, Target: tp }).map(([name, price]) =>
        price ? (
          <span key={name}>
            {name} <Price account={account} symbol={symbol} of={price} />
          </span>
        ) : null,
      )}
    </Group>
  );
}
