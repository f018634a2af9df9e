import { Injectable } from '@nestjs/common';
import { PulledOrderStore } from '../../orders/pulled/pulled-order-store.js';
import type { PulledOrder } from '../../orders/pulled/pulled-order.entity.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { looksLikeReplacement } from './put-back-rules.js';

/** MT5 shows a pulled order as cancelled, so a trader or an expert advisor may place it again. Both must not stand. */
@Injectable()
export class Replacements {
  constructor(
    private readonly store: PulledOrderStore,
    private readonly requests: RequestStore,
  ) {}

  /** Whether an order like this one was placed in MT5 since, and is pending, has filled, or was pulled in its turn. */
  async existFor(terminal: RemoteTerminal, { accountId, terms }: PulledOrder): Promise<boolean> {
    // In the order in which an order passes through them, so that one that moves on meanwhile is not missed.
    const listed = await terminal.call('orders', {});
    const ended = await terminal.historyFrom('historyOrders', Math.floor(terms.time_done_msc / 1000));
    const past = ended.filter((order) => looksLikeReplacement(terms, order));
    const rows = await this.store.onAccount(
      accountId,
      past.map(({ ticket }) => ticket),
    );
    const standing = [
      ...listed,
      ...past.filter(
        ({ state, volume_current, volume_initial }) => state === 'filled' || volume_current < volume_initial,
      ),
      ...rows.filter(({ state }) => state !== 'ended').map((row) => row.terms),
    ];
    // A broker may drop the tag of Fillgate's own order.
    for (const order of standing.filter((each) => looksLikeReplacement(terms, each)))
      if (!(await this.requests.makerOf(accountId, order))) return true;
    return false;
  }
}
