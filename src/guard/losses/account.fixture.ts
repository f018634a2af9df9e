/** An account for the tests of the loss record: it books deals, and shows them to a record when asked. */
import { toBrokerMs } from '../../trading/broker-time.js';
import { sum } from '../../trading/grid.js';
import type { Limits, LossRecord } from '../../trading/limits.js';
import type { Deal, Position } from '../../trading/records.js';
import type { DealType } from '../../trading/vocabulary.js';
import { needsHistory } from './challenge.js';
import { lossGauges } from './gauges.js';
import { advanceRecord, recordUnder } from './loss-record.js';
import { progressOf } from './progress.js';
import { replayHistory } from './replay.js';

export const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
export const INITIAL = { initial_balance: 100_000 };

export class BookedAccount {
  nowMs: number;
  clock = { offsetS: 7200, zone: 'new_york_close' };
  balance = 0;
  deals: Deal[] = [];
  positions: Position[] = [];
  limits: Limits = {};
  record: LossRecord | null = null;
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
    return lossGauges(this.limits, this.advance(), this.funds, 'counts');
  }

  get floor() {
    return this.gauges.max_drawdown?.breach_floor;
  }

  get dailyFloor() {
    return this.gauges.daily_loss?.breach_floor;
  }

  get standing() {
    return progressOf(this.limits, this.advance(), { funds: this.funds, nowMs: this.nowMs });
  }

  limit(limits: Limits) {
    [this.limits, this.record, this.isWatched] = [limits, recordUnder(limits, this.record), true];
    return this.look();
  }

  look() {
    this.advance();
    return this;
  }

  unwatched(act: () => unknown) {
    this.isWatched = false;
    act();
    this.isWatched = true;
    return this;
  }

  transfer(profit: number, type: DealType = 'balance') {
    return this.book({ type, profit });
  }

  open({ volume = 1, commission = 0 } = {}) {
    const identifier = String(this.deals.length + 1);
    const time_msc = toBrokerMs(this.nowMs + 1000, this.clock);
    this.positions.push({ identifier, volume, profit: 0, swap: 0, time_msc } as Position);
    this.book({ type: 'buy', order: identifier, position_id: identifier, volume, commission });
    return identifier;
  }

  float(id: string, profit: number) {
    this.position(id).profit = profit;
    return this.wait(1000);
  }

  close(id: string, profit: number, lots?: number) {
    const position = this.position(id);
    const volume = lots ?? position.volume;
    Object.assign(position, { volume: sum([position.volume, -volume]), profit: 0 });
    this.positions = this.positions.filter((open) => open.volume > 0);
    return this.book({ type: 'sell', entry: 'out', position_id: id, volume, profit });
  }

  trade(...profits: number[]) {
    for (const profit of profits) this.close(this.open(), profit);
    return this;
  }

  wait(ms: number) {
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

  book(fields: Partial<Deal>) {
    const ticket = String(this.deals.length + 1);
    const none = { order: '0', position_id: '0', entry: 'in', volume: 0, profit: 0, commission: 0, swap: 0, fee: 0 };
    const deal = { ...none, ticket, time_msc: toBrokerMs(this.nowMs + 1000, this.clock), ...fields } as Deal;
    this.deals.push(deal);
    this.balance = sum([this.balance, deal.profit, deal.commission]);
    return this.wait(1000);
  }

  private position(id: string): Position {
    const position = this.positions.find(({ identifier }) => identifier === id);
    if (!position) throw new Error(`Position ${id} is not open.`);
    return position;
  }

  private advance(): LossRecord {
    let record = advanceRecord(this.record, this.limits, this.reading);
    if (needsHistory(this.limits, record)) {
      const steps = replayHistory(record, this.limits, this.reading);
      let step = steps.next();
      while (!step.done) step = steps.next();
      record = step.value;
    }
    this.record = JSON.parse(JSON.stringify(record)) as LossRecord;
    return this.record;
  }
}

export const limited = (limits: Limits) => new BookedAccount().limit({ ...INITIAL, ...limits });
