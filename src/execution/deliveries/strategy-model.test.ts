/** The phases of a delivery on the paper broker, with no database between them, under alerts that TradingView mangles. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { paperAccount } from '../../host/paper/paper.fixture.js';
import { PulledOrders } from '../../orders/pulled/pulled-orders.js';
import { aRequest } from '../../orders/requests/requests.fixture.js';
import { completeRequest } from '../../trading/complete-request.js';
import { tagComment } from '../../trading/tag.js';
import { PLAIN_WORDING } from '../instructions/owner.js';
import { LaneReader } from '../lanes/lane-reader.js';
import { OWNER } from '../lanes/lanes.fixture.js';
import { NOTHING_OWNED } from '../lanes/ownership.js';
import { stepKey } from '../steps/step-key.js';
import { applyChanges, startRun } from './delivery-run.js';
import { EntryPhase } from './entry-phase.js';
import { EntryPlanner } from './entry-planner.js';
import { ExitPhase } from './exit-phase.js';
import { LaneFinder } from './lane-finder.js';
import { newDelivery } from './new-delivery.js';
import { runPhases } from './phase-handler.js';
import { ProtectPhase } from './protect-phase.js';

const MAX_RUNS = 20;
/** Volumes below are in hundredths of a lot, above 0 for long. */
const SIZE = 12;
const MANUAL = 7;
const stanceOf = (contracts: number) => (contracts > 0 ? 'long' : contracts < 0 ? 'short' : 'flat');
const signed = ({ type, volume }) => Math.round(volume * 100) * (type === 'buy' ? 1 : -1);

async function hookedPaper(margin_mode: string) {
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
  const terminal = { assertConnected() {}, call: async (method, params) => reads[method](params) };
  const requests = new Map();
  const store = {
    findByKeys: async (_, keys) => keys.flatMap((key) => requests.get(key) ?? []),
    outstandingCloses: async () => [],
    unresolvedBriefly: async () => [],
  };
  const owners = { statusOf: async () => ({ mayEnter: true }), wordingOf: () => PLAIN_WORDING };
  const resolver = { check: async () => undefined, resolve: async () => ({ spec, pipSize: 0.0001 }) };
  const finder = new LaneFinder(
    resolver,
    new LaneReader(store, new PulledOrders({ onAccount: async () => [] }, store), { EXIT_PATIENCE_MS: 5000 }),
    {
      read: (_, read) => read(terminal),
    },
  );
  const entry = new EntryPhase(new EntryPlanner(resolver, finder, store, undefined, owners), undefined, owners);
  const handlers = { entry, exit: new ExitPhase(finder, store), protect: new ProtectPhase(finder) };

  async function send(idempotencyKey, asked) {
    const intent = { ...asked, comment: tagComment('Ab3xYz', 'hook', '') };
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
    async state(second: number, from: number, to: number, settings, afterSend?) {
      const position = { from: stanceOf(from), fromSize: Math.abs(from), to: stanceOf(to), size: Math.abs(to) };
      const firing = { id: String(1e9 + arrivals++), receivedMs: Date.now(), sentAtMs: second * 1000 };
      const job = {
        owner: OWNER,
        settings,
        instruction: { action: 'strategy', symbol: 'EURUSD', position },
        firing,
        enterByMs: 2 ** 50,
      };
      let delivery = newDelivery('acc', job);
      for (let runs = 0; delivery.dueAt; runs++) {
        expect(runs).toBeLessThan(MAX_RUNS);
        const ended = [];
        for (const { number, intent } of delivery.progress.steps)
          ended.push(await send(stepKey(delivery.id, number), intent));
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

const fill = fc.record({
  to: fc.integer({ min: -4, max: 4 }),
  copies: fc.constantFrom(1, 1, 1, 0, 2),
  /** How many later alerts overtake it. */
  delay: fc.constantFrom(0, 0, 0, 1, 3),
});

function arrivalsOf(fills) {
  return fills
    .map((each, second) => ({ ...each, second, from: fills[second - 1]?.to ?? 0 }))
    .flatMap((each) =>
      Array.from({ length: each.copies }, (_, copy) => ({ ...each, at: each.second + 1.1 * each.delay * (copy + 1) })),
    )
    .sort((a, b) => a.at - b.at);
}

describe.each(['hedging', 'netting'])('a strategy on a %s account', (kind) => {
  const perContract = { lotsPerContract: SIZE / 100 };
  const byRatio = { size: { kind: 'lots', value: SIZE / 100 } };

  it("never holds more than it last stated, nor touches a person's lots", async () => {
    const lane = await hookedPaper(kind);
    const inputs = [fc.array(fill, { minLength: 4, maxLength: 10 }), fc.constantFrom(perContract, byRatio), fc.nat(15)];
    const property = fc.asyncProperty(...inputs, async (fills, settings, personAt) => {
      await lane.reset();
      let [manual, held, latest] = [0, 0, { second: -1 }];
      for (const [nth, alert] of arrivalsOf(fills).entries()) {
        if (nth === personAt) {
          manual = held < 0 ? -MANUAL : MANUAL;
          await lane.paper.send({ type: manual > 0 ? 'buy' : 'sell', volume: MANUAL / 100, comment: 'Ab3xYz-r_' });
        }
        await lane.state(alert.second, alert.from, alert.to, settings);
        if (alert.second > latest.second) latest = alert;

        const positions = (await lane.paper.terminal.positions()).map(signed);
        held = positions.reduce((total, volume) => total + volume, -manual) + 0;
        expect([0, Math.sign(latest.to)]).toContain(Math.sign(held));
        expect(Math.abs(held)).toBeLessThanOrEqual(Math.abs(latest.to) * SIZE);
        if (manual && kind === 'hedging') expect(positions).toContain(manual);
        if (manual && kind === 'netting') expect(held * manual + 0).toBeGreaterThanOrEqual(0);
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 60 });
  });

  it('holds exactly what it states while every alert arrives in order', async () => {
    const lane = await hookedPaper(kind);
    const property = fc.asyncProperty(fc.array(fill, { maxLength: 10 }), async (fills) => {
      await lane.reset();
      for (const { second, from, to } of arrivalsOf(
        fills.map((each) => ({ ...each, copies: each.copies || 1, delay: 0 })),
      )) {
        await lane.state(second, from, to, perContract);
        expect((await lane.paper.terminal.positions()).reduce((total, each) => total + signed(each), 0)).toBe(
          to * SIZE,
        );
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 15 });
  });

  it('ignores adds after a stop-out that was seen before the delivery saw the fill', async () => {
    const lane = await hookedPaper(kind);
    await lane.state(1, 0, 1, perContract, () => lane.reset());
    expect(await lane.state(2, 1, 2, perContract)).toMatchObject({ reason: 'stopped_out' });
  });
});
