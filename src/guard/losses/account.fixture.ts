/** An account for the tests of the loss record: it books deals, and shows them to a record when asked. */
import { toBrokerMs } from '../../trading/broker-time.js';
import { sum } from '../../trading/grid.js';
import { needsHistory } from './challenge.js';
import { lossGauges } from './gauges.js';
import { advanceRecord, recordUnder } from './loss-record.js';
import { progressOf } from './progress.js';
import { replayHistory } from './replay.js';

export const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
export const INITIAL = { initial_balance: 100_000 };

export class BookedAccount {
  nowMs;
  clock = { offsetS: 7200, zone: 'new_york_close' };
  balance = 0;
  deals = [];
  positions = [];
  limits = {};
  record = null;
  /** Whether the record sees each change as it happens. */
  isWatched = false;

  constructor(at = '2027-01-04T09:00:00Z', deposit = 100_000) {
    this.nowMs = Date.parse(at);
    this.transfer(deposit);
  }

  get funds() {
    return { balance: this.balance, equity: sum([this.balance, ...this.positions.map((p) => p.profit)]), credit: 0 };
  }

  get reading() {
    const { nowMs, clock, deals, positions } = this;
    return { ...this.funds, nowMs, clock, deals, positions };
  }

  get gauges() {
    return lossGauges(this.limits, this.look().record, this.funds, 'counts');
  }

  get floor() {
    return this.gauges.max_drawdown.breach_floor;
  }

  get dailyFloor() {
    return this.gauges.daily_loss.breach_floor;
  }

  get standing() {
    return progressOf(this.limits, this.look().record, { funds: this.funds, nowMs: this.nowMs });
  }

  limit(limits) {
    [this.limits, this.record, this.isWatched] = [limits, recordUnder(limits, this.record), true];
    return this.look();
  }

  look() {
    this.record = advanceRecord(this.record, this.limits, this.reading);
    if (needsHistory(this.limits, this.record)) this.record = replayHistory(this.record, this.limits, this.reading);
    this.record = JSON.parse(JSON.stringify(this.record));
    return this;
  }

  unwatched(act) {
    this.isWatched = false;
    act();
    this.isWatched = true;
    return this;
  }

  transfer(profit, type = 'balance') {
    return this.book({ type, profit });
  }

  open({ volume = 1, commission = 0 } = {}) {
    const identifier = String(this.deals.length + 1);
    const time_msc = toBrokerMs(this.nowMs + 1000, this.clock);
    this.positions.push({ identifier, volume, profit: 0, swap: 0, time_msc });
    this.book({ type: 'buy', order: identifier, position_id: identifier, volume, commission });
    return identifier;
  }

  float(id, profit) {
    this.positions.find(({ identifier }) => identifier === id).profit = profit;
    return this.wait(1000);
  }

  close(id, profit, lots = undefined) {
    const position = this.positions.find(({ identifier }) => identifier === id);
    const volume = lots ?? position.volume;
    Object.assign(position, { volume: sum([position.volume, -volume]), profit: 0 });
    this.positions = this.positions.filter((open) => open.volume > 0);
    return this.book({ type: 'sell', entry: 'out', position_id: id, volume, profit });
  }

  trade(...profits) {
    for (const profit of profits) this.close(this.open(), profit);
    return this;
  }

  wait(ms) {
    this.nowMs += ms;
    return this.isWatched ? this.look() : this;
  }

  /** To the same time on the next day, with a look on each side of the reset in UTC. */
  nextDay() {
    const sinceResetMs = this.nowMs % DAY_MS;
    return this.wait(DAY_MS - sinceResetMs - 1000)
      .wait(1000)
      .wait(sinceResetMs);
  }

  book(fields) {
    const ticket = String(this.deals.length + 1);
    const none = { order: '0', position_id: '0', entry: 'in', volume: 0, profit: 0, commission: 0, swap: 0, fee: 0 };
    const deal = { ...none, ticket, time_msc: toBrokerMs(this.nowMs + 1000, this.clock), ...fields };
    this.deals.push(deal);
    this.balance = sum([this.balance, deal.profit, deal.commission]);
    return this.wait(1000);
  }
}

export const limited = (limits) => new BookedAccount().limit({ ...INITIAL, ...limits });
