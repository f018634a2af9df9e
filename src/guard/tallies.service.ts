import { Injectable } from '@nestjs/common';
import { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { IS_NEW_ORDER, RequestStore } from '../orders/requests/request-store.js';
import { StoredRequest } from '../orders/requests/request.entity.js';
import { SUCCEEDED } from '../orders/requests/stages.js';
import { firstIdAt } from '../platform/ids.js';
import type { Survey } from '../protocol/methods.js';
import { toBrokerMs } from '../trading/broker-time.js';
import { openingPrice } from '../trading/exposure.js';
import type { Tally } from '../trading/limits.js';
import type { Deal, Order, Ticket } from '../trading/records.js';
import { sideOf } from '../trading/vocabulary.js';
import { orderLevel, stakeOf } from './stakes.js';
import { LAG_MS, whereabouts, whereaboutsInHistory, type Count } from './whereabouts.js';

const HISTORY_MARGIN_S = 60;
const DAY_S = 86_400;
export const MAX_FOLLOWED = 200;

/** Keeps count of what has been sent, where the terminal's lists cannot. */
@Injectable()
export class Tallies {
  constructor(
    private readonly accounts: AccountsService,
    private readonly requests: RequestStore,
  ) {}

  async count(account: Account, dayStartMs: number, survey: Survey): Promise<Count> {
    const known = account.tally?.dayStartMs === dayStartMs ? account.tally : undefined;
    const followed = await (known ? this.stillUnseen(account, known, survey) : this.recentEntries(account));
    const { orders, positions, specs } = survey;
    const tally = known ?? (await this.recount(account, dayStartMs, followed, survey));

    const nowMs = Date.now();
    const isListed = (order: Ticket) =>
      orders.some(({ ticket }) => ticket === order) || positions.some(({ identifier }) => identifier === order);
    const gone = (account.tally?.resting ?? []).filter(({ order }) => !isListed(order));
    const unclear = followed.filter((request) => !whereabouts(request, survey, nowMs));
    const history = await this.history(account, unclear, gone.length > 0 ? nowMs - LAG_MS : Infinity);
    const places = new Map(
      followed.map((request) => [
        request.id,
        whereabouts(request, survey, nowMs) ?? whereaboutsInHistory(request.orderTicket, positions, history),
      ]),
    );
    // Without a recent deal, it may have gone days ago.
    const filling = gone.filter(
      ({ order }) =>
        history.deals.some((deal) => deal.order === order) &&
        whereaboutsInHistory(order, positions, history) === 'unseen',
    );
    const voided = followed.filter(
      ({ id, intent, createdAt }) =>
        known && places.get(id) === 'void' && intent.kind === 'place' && createdAt.getTime() >= dayStartMs,
    );
    const resting = [
      ...filling,
      ...orders.map((order) => ({ ...stakeOf(orderLevel(order), specs), order: order.ticket })),
    ];
    return {
      filling,
      tally: {
        ...{ dayStartMs, entries: tally.entries - voided.length, resting: resting.slice(0, MAX_FOLLOWED) },
        unseen: tally.unseen.filter(({ request }) => places.get(request) === 'unseen'),
      },
    };
  }

  /** One whose tag is listed needs no look at its request, and most are. */
  private async stillUnseen(
    { id }: Account,
    { unseen }: Tally,
    { positions, orders }: Survey,
  ): Promise<StoredRequest[]> {
    const listed = [...positions, ...orders];
    const missing = unseen.filter(({ tag }) => !tag || !listed.some(({ comment }) => comment.startsWith(tag)));
    return (await Promise.all(missing.map(({ request }) => this.requests.find(id, request)))).filter(
      (found) => found !== undefined,
    );
  }

  private async recentEntries({ id }: Account): Promise<StoredRequest[]> {
    const since = firstIdAt('req', new Date(Date.now() - 2 * LAG_MS));
    const unresolved = await this.requests.inStages(id, ['sending', 'unknown', 'accepted']);
    const filled = await this.requests.select(
      `WHERE account_id = ? AND id >= ? AND stage IN (?) AND ${IS_NEW_ORDER} ORDER BY id DESC LIMIT ${MAX_FOLLOWED}`,
      [id, since, SUCCEEDED],
    );
    return [...new Map([...unresolved, ...filled].map((request) => [request.id, request])).values()];
  }

  /** On a new day, and after new limits or a restore, the tally is made afresh from the requests. */
  private async recount(
    { id }: Account,
    dayStartMs: number,
    recent: StoredRequest[],
    { specs }: Survey,
  ): Promise<Omit<Tally, 'resting'>> {
    const entries = await this.requests.countEntries(
      'account_id = ? AND handed_at IS NOT NULL',
      [id],
      new Date(dayStartMs),
    );
    const unseen = recent.flatMap(({ id: request, intent, sent }) => {
      if (intent.kind !== 'place') return [];
      const { symbol, type, volume: lots, sl = 0, stoplimit } = intent;
      return [
        {
          ...stakeOf(
            { symbol, side: sideOf(type), lots, sl, price: openingPrice(type, (sent ?? intent).price, stoplimit) },
            specs,
          ),
          request,
        },
      ];
    });
    return { dayStartMs, entries, unseen };
  }

  /** Since these requests were made, or since `fromMs`. Mostly there is nothing to ask. */
  private async history(
    account: Account,
    requests: StoredRequest[],
    fromMs: number,
  ): Promise<{ orders: Order[]; deals: Deal[] }> {
    const terminal = this.accounts.terminalOf(account);
    const sinceMs = Math.min(fromMs, ...requests.map(({ createdAt }) => createdAt.getTime()));
    if (sinceMs === Infinity || !terminal.clock) return { orders: [], deals: [] };
    const fromS = Math.floor(toBrokerMs(sinceMs, terminal.clock) / 1000) - HISTORY_MARGIN_S;
    const query = { fromS, toS: fromS + DAY_S };
    const anyPending = requests.some(({ sent }) => sent?.action !== 'deal');
    const [deals, orders] = await Promise.all([
      terminal.call('historyDeals', { query }),
      anyPending ? terminal.call('historyOrders', { query }) : [],
    ]);
    return { orders, deals };
  }
}
