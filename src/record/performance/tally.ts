import { LOT_PARTS, type Booking } from './packed-day.js';
import type { Costs, Results } from './performance.dto.js';

/** The running figures of some fills, added oldest first. Money counts when it is booked, and a trade when it ends. */
export class Tally {
  private profit = 0;
  private commission = 0;
  private swap = 0;
  private fee = 0;
  private lotParts = 0;
  private net = 0;
  private peak = 0;
  private drawdown = 0;
  private trades = 0;
  private wins = 0;
  private losses = 0;
  private won = 0;
  private lost = 0;
  private tradesWithR = 0;
  private hundredthsOfR = 0;

  add({ profit, commission, swap, fee, lotParts, result }: Booking): void {
    this.profit += profit;
    this.commission += commission;
    this.swap += swap;
    this.fee += fee;
    this.lotParts += lotParts;
    this.net += profit + commission + swap + fee;
    if (this.net > this.peak) this.peak = this.net;
    else if (this.peak - this.net > this.drawdown) this.drawdown = this.peak - this.net;
    if (result) this.addTrade(result);
  }

  get netCents(): number {
    return this.net;
  }

  results(currencyDigits: number): Results {
    const unit = 10 ** currencyDigits;
    return {
      net: this.net / unit,
      trades: this.trades,
      wins: this.wins,
      losses: this.losses,
      win_rate: ratio(100 * this.wins, this.trades, 1),
      expectancy: ratio(this.won - this.lost, this.trades * unit, currencyDigits),
      average_r: ratio(this.hundredthsOfR, 100 * this.tradesWithR, 2),
      profit_factor: ratio(this.won, this.lost, 2),
      max_drawdown: this.drawdown / unit,
    };
  }

  costs(currencyDigits: number): Costs {
    const unit = 10 ** currencyDigits;
    return {
      profit: this.profit / unit,
      commission: this.commission / unit,
      swap: this.swap / unit,
      fee: this.fee / unit,
      dealt_lots: this.lotParts / LOT_PARTS,
    };
  }

  private addTrade({ net, r }: NonNullable<Booking['result']>): void {
    this.trades += 1;
    if (net > 0) {
      this.wins += 1;
      this.won += net;
    } else if (net < 0) {
      this.losses += 1;
      this.lost -= net;
    }
    if (r === null) return;
    this.tradesWithR += 1;
    this.hundredthsOfR += Math.round(100 * r);
  }
}

/** Of whole numbers, rounded half away from 0. A year has thousands of these, for which Big would be too slow. */
function ratio(part: number, whole: number, digits: number): number | null {
  if (whole === 0) return null;
  const doubled = (2n * BigInt(part) * 10n ** BigInt(digits)) / BigInt(whole);
  return Number((doubled + BigInt(Math.sign(part))) / 2n) / 10 ** digits;
}
