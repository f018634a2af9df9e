/** The phases of a delivery on the paper broker, with no database between them. */
import { expect } from 'vitest';
import { ALL_TIME, paperAccount } from '../../src/host/paper/paper.fixture.js';
import { PulledOrders } from '../../src/orders/pulled/pulled-orders.js';
import { aRequest } from '../../src/orders/requests/requests.fixture.js';
import { completeRequest } from '../../src/trading/complete-request.js';
import { tagComment } from '../../src/trading/tag.js';
import { PLAIN_WORDING } from '../../src/execution/instructions/owner.js';
import { LaneReader } from '../../src/execution/lanes/lane-reader.js';
import { NOTHING_OWNED } from '../../src/execution/lanes/ownership.js';
import { stepKey } from '../../src/execution/steps/step-key.js';
import { CopyPlanner } from '../../src/execution/deliveries/copy-planner.js';
import { OrderPlanner } from '../../src/execution/deliveries/order-planner.js';
import { applyChanges, startRun } from '../../src/execution/deliveries/delivery-run.js';
import { EntryPhase } from '../../src/execution/deliveries/entry-phase.js';
import { EntryPlanner } from '../../src/execution/deliveries/entry-planner.js';
import { ExitPhase } from '../../src/execution/deliveries/exit-phase.js';
import { LaneFinder } from '../../src/execution/deliveries/lane-finder.js';
import { newDelivery } from '../../src/execution/deliveries/new-delivery.js';
import { runPhases } from '../../src/execution/deliveries/phase-handler.js';
import { ProtectPhase } from '../../src/execution/deliveries/protect-phase.js';

const MAX_RUNS = 20;

export async function phasesOnPaper(margin_mode: string) {
  const paper = await paperAccount({ margin_mode, balance: 1_000_000 });
  const broker = paper.terminal;
  const [spec, tick] = [await broker.symbol('EURUSD'), await broker.tick('EURUSD')];
  const reads = {
    symbol: () => spec,
    tick: () => tick,
    margin: () => null,
    positions: () => broker.positions(),
    report: async () => ({ info: await broker.account() }),
    historyDeals: ({ query }) => broker.historyDeals(query),
    historyOrders: () => [],
  };
  const terminal = {
    assertConnected() {},
    historyFrom: () => broker.historyOrders(ALL_TIME),
    call: async (method, params) => reads[method](params),
  };
  const requests = new Map();
  const store = {
    findByKeys: async (_, keys) => keys.flatMap((key) => requests.get(key) ?? []),
    outstandingCloses: async () => [],
    unresolvedBriefly: async () => [],
  };
  const owners = { statusOf: async () => ({ mayEnter: true }), wordingOf: () => PLAIN_WORDING };
  const resolve = async () => ({ spec, pipSize: 0.0001 });
  const resolver = { check: async () => undefined, resolve, resolveBrokerName: resolve };
  const finder = new LaneFinder(
    resolver,
    new LaneReader(store, new PulledOrders({ onAccount: async () => [] }, store), { EXIT_PATIENCE_MS: 5000 }),
    {
      read: (_, read) => read(terminal),
    },
  );
  const orders = new OrderPlanner();
  const entry = new EntryPhase(
    new EntryPlanner(resolver, finder, store, orders, new CopyPlanner(orders), owners),
    undefined,
    undefined,
    owners,
  );
  const handlers = { entry, exit: new ExitPhase(finder, store), protect: new ProtectPhase(finder) };

  async function send(idempotencyKey, asked, source) {
    const intent = { ...asked, comment: tagComment('Ab3xYz', source, '') };
    const market = { symbol: spec, tick, positions: await broker.positions(), orders: [] };
    const sent = completeRequest(intent, market).request;
    const result = { kind: 'answer', ...(await paper.send(sent)) };
    const request = aRequest({ idempotencyKey, intent, sent, result, stage: 'completed', orderTicket: result.order });
    requests.set(idempotencyKey, request);
    return request;
  }

  let arrivals = 0;
  const lane = {
    paper,
    ownership: NOTHING_OWNED,
    async reset() {
      for (const position of await broker.positions()) await paper.close(position);
      lane.ownership = NOTHING_OWNED;
    },
    /** `afterSend` runs between a fill and the delivery's next look. */
    async deliver({ sentAtMs, ...terms }, afterSend?) {
      const firing = { id: String(1e9 + arrivals++), receivedMs: Date.now(), sentAtMs };
      const job = { settings: {}, firing, enterByMs: 2 ** 50, ...terms };
      let delivery = newDelivery('acc', job);
      for (let runs = 0; delivery.dueAt; runs++) {
        expect(runs).toBeLessThan(MAX_RUNS);
        const ended = [];
        for (const { number, intent } of delivery.progress.steps)
          ended.push(await send(stepKey(delivery.id, number), intent, job.owner.source));
        if (ended.length > 0) await afterSend?.();
        const context = {
          account: { id: 'acc' },
          terminal,
          wording: PLAIN_WORDING,
          blocked: false,
          ownership: lane.ownership,
        };
        const start = applyChanges(startRun(delivery, context), [{ progress: { steps: [] } }]);
        ({ delivery, ownership: lane.ownership } = await runPhases(start, handlers, { ended, inFlight: false }));
      }
      return delivery;
    },
  };
  return lane;
}
