import { keepPreviousData } from '@tanstack/react-query';
import { api, type Schemas } from '../api/client';

/** How long the gateway keeps a sample for each minute. */
const DAYS_IN_MINUTES = 2;

function useCurve(account: string, days: number, enabled = true) {
  return api.useQuery(
    'get',
    '/v1/accounts/{account}/equity',
    { params: { path: { account }, query: { days } } },
    { enabled, refetchInterval: 15_000, placeholderData: keepPreviousData },
  );
}

function fitsMinutes({ step_s, points: [first] }: Schemas['EquityCurve']): boolean {
  return step_s > 60 && first !== undefined && Date.parse(first.at) > Date.now() - DAYS_IN_MINUTES * 86_400_000;
}

/** An hour's sample is its last figure, which would hide where a new account began. So that is drawn by the minute. */
export function useEquityCurve(account: string, days: number) {
  const asked = useCurve(account, days);
  const isNew = asked.data !== undefined && fitsMinutes(asked.data);
  const minutes = useCurve(account, DAYS_IN_MINUTES, isNew);
  return isNew ? minutes : asked;
}
