/** A strategy's lane under alerts that TradingView repeats, loses and reorders. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { phasesOnPaper } from '../../../test/support/phases-on-paper.js';
import { OWNER } from '../lanes/lanes.fixture.js';

/** Volumes below are in hundredths of a lot, above 0 for long. */
const SIZE = 12;
const MANUAL = 7;
const stanceOf = (contracts: number) => (contracts > 0 ? 'long' : contracts < 0 ? 'short' : 'flat');
const signed = ({ type, volume }) => Math.round(volume * 100) * (type === 'buy' ? 1 : -1);

async function hookedPaper(margin_mode: string) {
  const lane = await phasesOnPaper(margin_mode);
  const state = (second: number, from: number, to: number, settings, afterSend?) => {
    const position = { from: stanceOf(from), fromSize: Math.abs(from), to: stanceOf(to), size: Math.abs(to) };
    const instruction = { action: 'strategy', symbol: 'EURUSD', position };
    return lane.deliver({ owner: OWNER, settings, instruction, sentAtMs: second * 1000 }, afterSend);
  };
  return Object.assign(lane, { state });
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
