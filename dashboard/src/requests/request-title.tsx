import { capitalized } from '../../../src/wording/for-person';
import { usePriceWriter } from '../account/prices';
import { api, at, type Schemas } from '../api/client';
import { changeSummary, summary } from './summary';

/** A change that waits has only its new values in `sent`, so what it changes is read from its approval. */
export function RequestTitle({ account, request, sent, approval_url }: Schemas['AccountRequest']) {
  const { data } = api.useQuery('get', '/v1/accounts/{account}/requests/{request}/approval', at({ account, request }), {
    enabled: approval_url !== undefined && (sent.action === 'modify' || sent.action === 'sltp'),
    refetchInterval: false,
  });
  const write = usePriceWriter(account, sent.symbol);
  return capitalized(data?.change ? changeSummary(data.change, data.request.sent, write) : summary(sent, write));
}
