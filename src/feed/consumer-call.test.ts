import { expect, it, vi } from 'vitest';
import { ConsumerCall } from './consumer-call.js';

it('hands over every price that was pushed while the consumer was busy, once and in order', async () => {
  const heard: number[][] = [];
  const push = (bid: number) => call.onChange({ account: 'acc', quotes: [{ symbol: 'EURUSD', tick: { bid } }] });
  const call = new ConsumerCall(
    { account: 'acc', data: undefined },
    {
      options: { name: 'Test', on: ['quotes'], everyQuote: true },
      consume: async (_live, _data, _deals, quotes) => {
        if (heard.push(quotes.map(({ tick }) => tick.bid)) === 1) [1.13, 1.11].forEach(push);
      },
      feed: { follow: () => ({ terminal: () => ({ isConnected: true }) }), unfollow: () => undefined },
      keyedTasks: { run: (_key, task) => task() },
      inbox: undefined,
    },
  );
  push(1.1);
  await vi.waitFor(() => expect(heard).toEqual([[1.1], [1.13, 1.11]]));
  call.stop('unwanted');
});
