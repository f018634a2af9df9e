import { expect, it } from 'vitest';
import { PulledOrders } from '../../orders/pulled/pulled-orders.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { MAX_HISTORY_RECORDS } from '../../protocol/methods.js';
import { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { LaneReader } from './lane-reader.js';
import { aHolding, aLane } from './lanes.fixture.js';

it('finds what became of a pending order among 51,000 of today', async () => {
  const nowS = Math.floor(Date.now() / 1000);
  const history = Array.from({ length: 51_000 }, (_, nth) => ({
    ticket: String(nth + 1),
    position_id: '0',
    state: 'canceled',
    volume_initial: 1,
    volume_current: 1,
    doneS: nowS - nth,
  }));
  const answers = {
    report: () => ({ info: { margin_mode: 'hedging' } }),
    historyOrders({ query }) {
      const found = history.filter(({ doneS }) => doneS >= query.fromS && doneS <= query.toS);
      if (found.length > MAX_HISTORY_RECORDS) throw new TerminalFailure('range_too_large', 'Too many.');
      return found;
    },
  };
  const session = { stateOf() {}, call: async (method, params) => (await answers[method]?.(params)) ?? [] };
  const noRequests = new Proxy({}, { get: () => () => Promise.resolve([]) });
  const cancelled = aHolding('7', { pending: true, identifier: undefined, madeAtMs: Date.now() });

  const { lanes } = await new LaneReader(noRequests, new PulledOrders(noRequests, noRequests), {}).read(
    { id: 'acc' },
    new RemoteTerminal('acc', session),
    [aLane([cancelled])],
  );
  expect(lanes).toMatchObject([{ unresolved: [], lane: { holdings: [] } }]);
});
