import { Button, Group, NativeSelect, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { groupBy } from '../../../src/trading/group-by';
import { counted } from '../../../src/wording/for-person';
import { Price } from '../account/prices';
import { api, type Schemas } from '../api/client';
import { StatusBadge } from '../hooks/labels';
import { elapsed, moment } from '../ui/format';
import { Hint, Loaded, Section, To } from '../ui/layout';
import { Rows, useCursor, useFilter } from '../ui/rows';
import { Sentence } from '../ui/sentence';
import { useCopier } from './context';
import { slippageInWords, worstOf } from './timing';
import { copyStatus } from './words';

type Copy = Schemas['CopyOutcome'];

export function CopyLog() {
  const { copier, path } = useCopier();
  const [follower, setFollower] = useFilter('follower');
  const { query, pager } = useCursor();
  const log = api.useQuery(
    'get',
    '/v1/copiers/{copier}/log',
    { params: { path, query: { ...query, follower: follower || undefined } } },
    { refetchInterval: 2000 },
  );
  const filter = (copier.followers.length > 1 || follower) && (
    <NativeSelect
      aria-label="Follower"
      maw={260}
      data={[
        { value: '', label: 'All followers' },
        ...copier.followers.map(({ account, name }) => ({ value: account, label: name })),
      ]}
      value={follower}
      onChange={({ target }) => setFollower(target.value)}
    />
  );
  return (
    <Section
      title="What was copied"
      hint="Delay runs from the leader's fill to the follower's. Slippage compares their prices."
      actions={filter}
    >
      <Loaded query={log}>
        {({ items, next }) => (
          <>
            {items.length === 0 && <Hint>Nothing yet. Each trade of the leader will show here, with its copies.</Hint>}
            <div className="copy-log">
              {items.map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
            </div>
            {pager(next)}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Entry({ entry: { at, summary, skipped, copies } }: { entry: Schemas['CopyLogEntry'] }) {
  const [isOpen, setOpen] = useState(false);
  const areMany = copies.length > 1;
  return (
    <Stack component="article" gap={6}>
      <Group justify="space-between" gap="xs" wrap="nowrap" align="start">
        <div className="wrap">
          <Text size="sm" fw={600}>
            <Sentence text={summary} />
          </Text>
          <Text size="xs" c="dimmed">
            {moment(at)}
          </Text>
        </div>
        {areMany && (
          <Button variant="default" flex="none" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Hide copies' : 'Show copies'}
          </Button>
        )}
      </Group>
      {skipped && (
        <Hint>
          Not copied. <Sentence text={skipped} />
        </Hint>
      )}
      {areMany && <Tally copies={copies} />}
      {(isOpen || copies.length === 1) && <Copies copies={copies} />}
    </Stack>
  );
}

function Tally({ copies }: { copies: Copy[] }) {
  const byLabel = groupBy(copies, ({ state }) => copyStatus(state).label);
  return (
    <Group gap={6}>
      {[...byLabel].map(
        ([label, alike]) =>
          alike[0] && (
            <StatusBadge
              key={label}
              status={{ ...copyStatus(alike[0].state), label: `${label} on ${counted(alike.length, 'account')}` }}
            />
          ),
      )}
      <Hint>{worstOf(copies)}</Hint>
    </Group>
  );
}

function Copies({ copies }: { copies: Copy[] }) {
  return (
    <Rows
      rows={copies.map((copy, place) => ({ ...copy, place }))}
      id={({ place }) => place}
      empty=""
      figures={['Delay', 'Slippage']}
      columns={{
        Follower: ({ account, name, requests: [request] }) => {
          if (name === null) return 'A removed account';
          return <To path={request ? `/requests/${account}/${request}` : `/accounts/${account}`}>{name}</To>;
        },
        Outcome: (copy) => <Outcome copy={copy} />,
        Delay: ({ delay_ms }) => delay_ms !== null && elapsed(delay_ms),
        Slippage: ({ slippage_pips }) => slippage_pips !== null && slippageInWords(slippage_pips),
      }}
    />
  );
}

function Outcome({ copy: { account, state, message, symbol, lots, price } }: { copy: Copy }) {
  return (
    <Group gap={6} className="prose">
      <StatusBadge status={copyStatus(state)} />
      <span className="wrap">
        {state === 'done' && symbol && lots && price ? (
          <>
            {counted(lots, 'lot')} of {symbol} at <Price account={account} symbol={symbol} of={price} />
          </>
        ) : (
          <Sentence text={message} facts={{ account }} />
        )}
      </span>
    </Group>
  );
}
