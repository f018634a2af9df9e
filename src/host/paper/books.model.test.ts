/** The paper broker against a model that knows only lots and cents: any run of trades, price moves and restarts. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { paperAccount } from './paper.fixture.js';

const SPREAD = 10;
const COMMISSION_CENTS = 7;

/** Prices are points and volumes hundredths of a lot, on which a point is worth a cent. */
class Model {
  bid = 110_000;
  /** What was paid and received. With the open lots valued at the market, it gives the equity. */
  cashCents = 100_000_000;
  held: number[] = [];

  constructor(readonly netting: boolean) {}

  priceFor = (signed: number) => this.bid + (signed > 0 ? SPREAD : 0);

  deal(signed: number, openedHundredths: number) {
    this.cashCents -= signed * this.priceFor(signed) + openedHundredths * COMMISSION_CENTS;
  }

  trade(signed: number) {
    const [net = 0] = this.netting ? this.held : [];
    const opened = net * signed >= 0 ? Math.abs(signed) : Math.max(0, Math.abs(signed) - Math.abs(net));
    this.deal(signed, opened);
    this.held = (this.netting ? [net + signed] : [...this.held, signed]).filter(Boolean);
  }

  close(index: number, hundredths: number) {
    const signed = -Math.sign(this.held[index]) * hundredths;
    this.deal(signed, 0);
    this.held = this.held.map((lots, each) => (each === index ? lots + signed : lots)).filter(Boolean);
  }

  get equityCents() {
    return this.held.reduce((cents, signed) => cents + signed * this.priceFor(-signed), this.cashCents);
  }
}

const hundredths = fc.integer({ min: 1, max: 300 });
const moves = fc.array(
  fc.oneof(
    { weight: 4, arbitrary: fc.record({ trade: fc.constantFrom(1, -1), hundredths }) },
    { weight: 3, arbitrary: fc.record({ close: fc.nat(20), hundredths }) },
    { weight: 3, arbitrary: fc.record({ byPoints: fc.integer({ min: -500, max: 500 }) }) },
    { weight: 1, arbitrary: fc.constant({ reboot: true }) },
  ),
  { maxLength: 25, size: 'max' },
);

const cents = (amount: number) => Math.round(amount * 100);
const signedOf = ({ type, volume }) => cents(type === 'buy' ? volume : -volume);

it.each(['hedging', 'netting'])('keeps the books of a %s account', async (margin_mode) => {
  const agrees = fc.asyncProperty(moves, async (run) => {
    const account = await paperAccount({ margin_mode, balance: 1_000_000, commission_per_lot: COMMISSION_CENTS });
    const model = new Model(margin_mode === 'netting');

    for (const move of run) {
      const before = await account.lists();
      if (move.trade) {
        await account.send({ type: move.trade > 0 ? 'buy' : 'sell', volume: move.hundredths / 100 });
        model.trade(move.trade * move.hundredths);
      } else if (move.close !== undefined && model.held.length > 0) {
        const index = move.close % model.held.length;
        const part = Math.min(move.hundredths, Math.abs(model.held[index]));
        await account.close(before.positions[index], { volume: part / 100 });
        model.close(index, part);
      } else if (move.byPoints) {
        model.bid += move.byPoints;
        account.hold('EURUSD', model.bid / 1e5, (model.bid + SPREAD) / 1e5);
      } else if (move.reboot) {
        await account.reboot();
        expect(await account.lists()).toEqual(before);
      }

      const { positions, deals } = await account.lists();
      const { balance, equity } = await account.terminal.account();
      expect(positions.map(signedOf)).toEqual(model.held);
      expect(cents(balance)).toBe(deals.reduce((sum, deal) => sum + cents(deal.profit) + cents(deal.commission), 1e8));
      for (const position of positions) {
        const own = deals.filter(({ position_id }) => position_id === position.identifier);
        expect(own.reduce((net, deal) => net + signedOf(deal), 0)).toBe(signedOf(position));
      }
      // A netted position's average price is rounded, and so is each profit that is taken from it.
      expect(Math.abs(cents(equity) - model.equityCents)).toBeLessThanOrEqual(model.netting ? deals.length : 0);
    }
  });
  await fc.assert(agrees, { seed: 5, numRuns: 30 });
});
