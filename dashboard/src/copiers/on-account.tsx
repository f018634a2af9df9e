/** What an account's own page says of the copiers that it is in. */
import { Text } from '@mantine/core';
import { useQueries } from '@tanstack/react-query';
import { counted } from '../../../src/wording/for-person';
import { api, type Schemas } from '../api/client';
import { useWorkspaceQuery } from '../api/session';
import { To } from '../ui/layout';
import { COPIER_STATUSES } from './words';

type Copier = Schemas['Copier'];

const READ_EVERY_MS = 30_000;

function useCopiersOf(account: string) {
  const { data = [] } = api.useQuery('get', '/v1/copiers', useWorkspaceQuery(), { refetchInterval: READ_EVERY_MS });
  return {
    leads: data.filter(({ leader }) => leader === account),
    follows: data.filter(({ followers }) => followers.some((follower) => follower.account === account)),
  };
}

/** Whoever trades a leader trades its followers too, and has to know that. */
export function CopiersOfAccount({ account }: { account: string }) {
  const { leads, follows } = useCopiersOf(account);
  return [...leads, ...follows].map(({ id, name, status, leader, leader_name, followers }) => (
    <Text key={id} size="sm" className="wrap">
      {leader === account ? `Leads ${counted(followers.length, 'account')}` : `Follows ${leader_name}`} in the copier{' '}
      <To path={`/copiers/${id}`}>{name}</To>
      {status !== 'active' && ` (${COPIER_STATUSES[status].label.toLowerCase()})`}.
    </Text>
  ));
}

/** Finds the copier that holds a position of the account, if one does. */
export function useCopierOfPosition(account: string, hasPositions: boolean) {
  const { follows } = useCopiersOf(account);
  const comparisons = useQueries({
    queries: (hasPositions ? follows : []).map(({ id }) =>
      api.queryOptions('get', '/v1/copiers/{copier}/comparison', {
        params: { path: { copier: id }, query: { follower: account } },
      }),
    ),
  });
  return ({ ticket }: Schemas['PositionView']): Copier | undefined =>
    follows.find((_, index) =>
      comparisons[index]?.data?.followers[0]?.copies.some(({ held }) => held?.positions.includes(ticket)),
    );
}
