/**
 * How each firm keeps score in the first phase of a 100,000 account, from March to April 2051. It shares no code and no
 * number with the product, so that the two can be compared.
 */
const INITIAL = 100_000;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** Each gives the hours by which the firm's clock is ahead of UTC. America's clocks change two weeks before Europe's. */
export const PRAGUE = (atMs: number) => (atMs < Date.parse('2051-03-26T01:00:00Z') ? 1 : 2);
export const SERVER = (atMs: number) => (atMs < Date.parse('2051-03-12T07:00:00Z') ? 2 : 3);

/** The midnight of a clock at which this date ends. */
export function midnightAfter(date: string, clock: typeof PRAGUE): number {
  const utcMidnightMs = Date.parse(date) + DAY_MS;
  return utcMidnightMs - clock(utcMidnightMs) * HOUR_MS;
}

/** A day may lose `dailyLoss` of the figure that it opens with: the balance, or the higher of balance and equity. */
const FTMO = { clock: PRAGUE, dailyLoss: () => 5000, maxLoss: 10_000, target: 10_000, days: 4 };
const ALPHA = { clock: SERVER, dailyLoss: (opening) => opening * 0.05, maxLoss: 10_000, target: 10_000, days: 3 };

export const RULES = {
  'ftmo-2-step': FTMO,
  'ftmo-2-step-swing': FTMO,
  'fundednext-stellar-2-step': { clock: SERVER, dailyLoss: () => 5000, maxLoss: 10_000, target: 8000, days: 5 },
  'fundednext-stellar-1-step': { clock: SERVER, dailyLoss: () => 3000, maxLoss: 6000, target: 10_000, days: 2 },
  'fundednext-stellar-lite': { clock: SERVER, dailyLoss: () => 4000, maxLoss: 8000, target: 8000, days: 5 },
  'the5ers-high-stakes': {
    clock: SERVER,
    dailyLoss: (opening) => opening * 0.05,
    opensAtHigher: true,
    maxLoss: 10_000,
    target: 10_000,
    days: 3,
    profitableDay: 500,
  },
  'alpha-swing': ALPHA,
  'alpha-pro-10': ALPHA,
  'alpha-one': {
    clock: SERVER,
    dailyLoss: (opening) => opening * 0.04,
    opensAtHigher: true,
    maxLoss: 6000,
    trails: true,
    target: 10_000,
    days: 1,
  },
};

/** Call `passTo` before each change, with its time. */
export class FirmModel {
  balance = INITIAL;
  floating = 0;
  profit = 0;
  daysDone = 0;
  highestBalance = INITIAL;
  today;

  constructor(
    readonly rule,
    startMs: number,
  ) {
    this.today = this.#openDay(this.#dayOf(startMs));
  }

  get equity() {
    return this.balance + this.floating;
  }

  get opening() {
    return this.rule.opensAtHigher ? Math.max(this.today.balance, this.today.equity) : this.today.balance;
  }

  get dailyFloor() {
    return this.opening - this.rule.dailyLoss(this.opening);
  }

  get maximumFloor() {
    return Math.min(INITIAL, (this.rule.trails ? this.highestBalance : INITIAL) - this.rule.maxLoss);
  }

  passTo(nowMs: number) {
    while (this.today.number < this.#dayOf(nowMs)) {
      const gain = Math.min(this.balance, this.equity) + this.today.paidOut - this.today.balance;
      if (gain >= this.rule.profitableDay) this.daysDone++;
      this.today = this.#openDay(this.today.number + 1);
    }
  }

  open() {
    if (!this.today.hasOpening && !this.rule.profitableDay) this.daysDone++;
    this.today.hasOpening = true;
  }

  close(profit: number) {
    this.floating -= profit;
    this.balance += profit;
    this.profit += profit;
    this.highestBalance = Math.max(this.highestBalance, this.balance);
  }

  payOut(amount: number) {
    this.balance -= amount;
    this.today.paidOut += amount;
  }

  #dayOf(atMs: number) {
    return Math.floor((atMs + this.rule.clock(atMs) * HOUR_MS) / DAY_MS);
  }

  #openDay(number: number) {
    return { number, balance: this.balance, equity: this.equity, paidOut: 0, hasOpening: false };
  }
}
