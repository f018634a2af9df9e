import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { answerOf, http } from '../../api/client';
import type { Choices } from './choices';

const PAUSE_MS = 250;
const RETRY_MS = 3000;

/** The gateway's message for exactly these choices. One for earlier choices is never given, even while waiting. */
export function useBuiltMessage(choices: Choices | undefined) {
  const asked = JSON.stringify(choices ?? null);
  const [settled] = useDebouncedValue(asked, PAUSE_MS);
  return useQuery({
    queryKey: ['built message', asked],
    queryFn: () => answerOf(http.POST('/v1/alert-messages', { body: choices ?? {} })),
    enabled: choices !== undefined && settled === asked,
    refetchInterval: ({ state }) => state.status === 'error' && RETRY_MS,
  });
}
