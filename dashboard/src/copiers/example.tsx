import { Stack, Text } from '@mantine/core';
import { useQueries } from '@tanstack/react-query';
import { api, at } from '../api/client';
import { useAccountName } from '../api/session';
import { money } from '../ui/format';
import { Hint } from '../ui/layout';
import { exampleCopy, type ExampleTerms, SIZING_HINTS } from './sizing';

const MAX_WORKED_OUT = 6;

interface ExampleProps {
  terms: ExampleTerms;
  leader: string;
  followers: readonly string[];
}

/** What the sizing comes to for one trade, with the accounts' own figures. */
export function Example({ terms, leader, followers }: ExampleProps) {
  const nameOf = useAccountName();
  const shown = leader ? followers.filter((id) => id !== leader) : [];
  const workedOut = shown.slice(0, MAX_WORKED_OUT);
  const [ofLeader, ...ofFollowers] = useQueries({
    queries: (shown.length > 0 ? [leader, ...workedOut] : []).map((account) =>
      api.queryOptions('get', '/v1/accounts/{account}', at({ account })),
    ),
  }).map(({ data }) => data);
  const { mode } = terms.sizing;
  const funds = mode === 'equity' || mode === 'balance' ? ofLeader?.[mode] : undefined;
  return (
    <Stack role="group" aria-label="Example" gap={4} p="sm" bdrs="sm" bg="var(--page)" className="wrap">
      <Text size="sm">{SIZING_HINTS[mode]}</Text>
      {shown.length > 0 && (
        <>
          <Text size="sm" fw={600} mt={4}>
            When {nameOf(leader)} buys 1 lot{funds != null && ` (its ${mode} is ${money(funds, ofLeader?.currency)})`}:
          </Text>
          {workedOut.map((account, index) => (
            <Text key={account} size="sm">
              {nameOf(account)} {exampleCopy(terms, 1, ofLeader, ofFollowers[index])}.
            </Text>
          ))}
          <Hint>
            {shown.length > workedOut.length && `The same goes for the other ${shown.length - workedOut.length}. `}
            Sizes are rounded down{mode !== 'fixed' && ", and adjusted where a broker's lot is larger or smaller"}.
          </Hint>
        </>
      )}
    </Stack>
  );
}
