/** A hook, driven as TradingView and its owner would. Nothing here needs Vitest, so the benchmark uses it too. */
import { apiClient, bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';

/** `settings` go to POST /v1/hooks. A target's `account` is an id or an account client, and can stand for the target. */
export async function createHook(stack, { targets = [], ...settings } = {}) {
  const idOf = (account) => account.id ?? account;
  const named = targets.map((target) =>
    target.account ? { ...target, account: idOf(target.account) } : { account: idOf(target) },
  );
  return hookClient(stack, await bodyOf(stack.api.post('/v1/hooks', { name: 'Test', targets: named, ...settings })));
}

/** `get`, `post`, `patch` and `delete` are below /v1/hooks/{hook}. */
export function hookClient(stack, { id, url }) {
  const http = apiClient(stack.url, stack.key, `/v1/hooks/${id}`);
  const path = new URL(url).pathname;

  /** The whole response, whatever its status. `via` is the URL of another gateway process. */
  const fire = (message, { via = stack.url } = {}) =>
    typeof message === 'string' || Buffer.isBuffer(message)
      ? apiClient(via).post(path).type('text').send(message)
      : apiClient(via).post(path, message);

  const alert = (alertId) => bodyOf(http.get(`/alerts/${alertId}`));

  /** The alert, once all its deliveries have finished. */
  const outcome = (alertId, patience) =>
    eventually(async () => {
      const found = await alert(alertId);
      if (found.deliveries.some(({ finished_at }) => !finished_at))
        throw new Error(`Unfinished: ${JSON.stringify(found)}`);
      return found;
    }, patience);

  return {
    id,
    url,
    path,
    ...http,
    fire,
    alert,
    outcome,
    run: async (message, patience) => outcome((await bodyOf(fire(message))).alert, patience),
    /** The dry run's alert. */
    test: (message) => bodyOf(http.post('/test', { message })),
  };
}
