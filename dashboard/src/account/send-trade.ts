import { answerOf, type Schemas } from '../api/client';
import { once } from '../api/doubts';

type Call = Parameters<typeof once<{ data?: Schemas['RequestView'] }>>[1];

/** Sends a trade once. The answer names its account, by which its toast follows the request. */
export async function sendTrade(account: string, trade: string, call: Call) {
  const data: Schemas['AccountRequest'] = { ...(await answerOf(once(`${account} ${trade}`, call))), account };
  return { data };
}
