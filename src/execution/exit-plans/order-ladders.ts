import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { ladderFrom } from '../../trading/exit-rules.js';
import { openingPrice } from '../../trading/exposure.js';
import type { Order } from '../../trading/records.js';
import { orNothing } from '../lanes/lane-reader.js';
import type { LiveLane } from '../lanes/reconcile.js';
import type { ExitPlan } from './exit-plan.entity.js';

const MAX_ORDERS = 100_000;

/** An order can be moved in the terminal, unseen. So its ladder is counted from its price whenever the plan is read. */
@Injectable()
export class OrderLadders {
  /** The last prices of orders that have filled. */
  private readonly filled = new BoundedCache<string, number>({ max: MAX_ORDERS });

  /** `unsure` are the plans whose order has filled, and is not in the history yet. */
  async follow(account: Account, terminal: RemoteTerminal, stored: readonly ExitPlan[], lanes: readonly LiveLane[]) {
    const plans: ExitPlan[] = [];
    const unsure: ExitPlan[] = [];
    for (const plan of stored) {
      const { ladder } = plan.rules;
      const entry = ladder?.ofOrder && (await this.entryOf(account, terminal, ladder.ofOrder, lanes));
      if (entry && !entry.isSure) unsure.push(plan);
      if (!ladder || !entry) plans.push(plan);
      else {
        const moved = entry.price ? ladderFrom(ladder, plan.side, entry.price) : { ...ladder, rungs: [] };
        plans.push({ ...plan, rules: { ...plan.rules, ladder: moved } });
      }
    }
    return { plans, unsure };
  }

  private async entryOf(account: Account, terminal: RemoteTerminal, key: string, lanes: readonly LiveLane[]) {
    const waiting = lanes.flatMap(({ orders }) => orders).find(({ holding }) => holding.key === key);
    if (waiting) return { price: priceOf(waiting.order), isSure: true };
    for (const { position, holdings } of lanes.flatMap(({ positions }) => positions)) {
      const ticket = holdings.find((holding) => holding.key === key)?.order;
      if (ticket === undefined) continue;
      const price = this.filled.get(`${account.id} ${key}`);
      if (price) return { price, isSure: true };

      const history = await orNothing(terminal.call('historyOrders', { query: { position: position.identifier } }));
      const order = history.find((each) => each.ticket === ticket);
      // The fill stands in meanwhile. The price of a netted position that the order added to says nothing of it.
      if (!order) return { price: position.identifier === ticket ? position.price_open : undefined, isSure: false };
      const last = priceOf(order) || position.price_open;
      this.filled.set(`${account.id} ${key}`, last);
      return { price: last, isSure: true };
    }
    return undefined;
  }
}

function priceOf({ type, price_open, price_stoplimit }: Order): number {
  return openingPrice(type, price_open, price_stoplimit);
}
