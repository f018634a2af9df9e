import { useQueries } from '@tanstack/react-query';
import { use } from 'react';
import { hasName, type Name } from '../../../src/wording/ids';
import { answerOf, http, type Schemas } from './client';
import { SessionContext } from './session';

const IDS_IN_A_CALL = 100;
const FRESH_MS = 60_000;

let gathering: { ids: string[]; names: Promise<Schemas['Name'][]> } | undefined;

/** The ids that a page asks for while it is drawn go to the gateway in one call. */
async function nameOf(id: string): Promise<Name | null> {
  if (!gathering || gathering.ids.length === IDS_IN_A_CALL) {
    const ids: string[] = [];
    const names = new Promise((resolve) => setTimeout(resolve)).then(() => {
      gathering = undefined;
      return answerOf(http.GET('/v1/names', { params: { query: { ids: ids.join(',') } } }));
    });
    gathering = { ids, names };
  }
  gathering.ids.push(id);
  return (await gathering.names).find((each) => each.id === id) ?? null;
}

/** By id, with what was deleted. While a name has not been read, it is an ellipsis. An unknown id has no entry. */
export function useNames(given: readonly (string | null | undefined)[]): ReadonlyMap<string, Name> {
  const ids = [...new Set(given)].filter((id) => typeof id === 'string').filter(hasName);
  const enabled = use(SessionContext) !== undefined;
  const answers = useQueries({
    queries: ids.map((id) => ({
      queryKey: ['name', id],
      queryFn: () => nameOf(id),
      enabled,
      staleTime: FRESH_MS,
      refetchInterval: ({ state }: { state: { status: string } }) => (state.status === 'error' ? 5000 : FRESH_MS),
    })),
  });
  return new Map(
    ids.flatMap((id, index) => {
      const name = answers[index]?.data;
      return name === null ? [] : [[id, name ?? { name: '…', gone: false }]];
    }),
  );
}
