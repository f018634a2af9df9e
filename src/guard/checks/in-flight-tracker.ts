import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { EntryCounts } from '../../orders/requests/entry-counts.js';
import { putsBack } from '../../orders/requests/pull-keys.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import {
  CHANGE_LAG_MS,
  inHistory,
  LAG_MS,
  locate,
  type OrderLocation,
} from '../../orders/settlement/order-location.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { Survey } from '../../protocol/methods.js';
import { openingPrice } from '../../trading/exposure.js';
import type { InFlightExposure } from '../../trading/limits.js';
import type { Ticket } from '../../trading/records.js';
import { stakeOfOrder, type Stake } from '../../trading/risk.js';
import { sideOf } from '../../trading/vocabulary.js';
import type { UnlistedExposure } from './account-snapshot.js';

export const MAX_FOLLOWED = 200;

/**
 * Works out what has been sent on an account and is not in the terminal's lists yet, since those lag behind its
 * answers.
 */
@Injectable()
export class InFlightTracker {
  constructor(
    private readonly entries: EntryCounts,
    private readonly accounts: AccountsService,
    private readonly requests: RequestStore,
  ) {}

  /** The terminal's lists, with what they lack. */
  async survey(account: Account, dayStartMs: number, symbol?: string): Promise<Survey & UnlistedExposure> {
    const [underWay, survey] = await Promise.all([
      this.requests.underWay(account.id),
      this.accounts.terminalOf(account).call('survey', { symbol }),
    ]);
    return { ...survey, ...(await this.count(account, dayStartMs, survey, underWay)) };
  }

  private async count(
    account: Account,
    dayStartMs: number,
    survey: Survey,
    underWay: StoredRequest[],
  ): Promise<UnlistedExposure> {
    const known = account.inFlight?.dayStartMs === dayStartMs ? account.inFlight : undefined;
    const followed = known
      ? await this.stillUnseen(account, known, survey)
      : [...underWay, ...(await this.requests.recentlyDone(account.id, LAG_MS))];
    const inFlight = known ?? (await this.recount(account, dayStartMs, followed, survey));

    const entries = followed.filter(({ intent }) => intent.kind === 'place');
    const places = await locate(this.accounts.terminalOf(account), entries, survey);
    const stateOf = (request: StoredRequest) => places.get(request.id)?.state ?? stateOfChange(request, survey);
    const unseen = new Set(followed.filter((request) => stateOf(request) === 'unseen').map(({ id }) => id));
    const voided = entries.filter(
      (request) =>
        known && stateOf(request) === 'void' && !putsBack(request) && request.createdAt.getTime() >= dayStartMs,
    );

    const filling = await this.filling(account, survey);
    // These count even if they tightened a stop when they were sent: by the time that the broker gets to one, the stop
    // may be tighter still.
    const unanswered = underWay.filter(({ intent, settledAt }) => intent.kind !== 'place' && !settledAt);
    return {
      unconfirmed: [...filling, ...unanswered.flatMap((request) => stakeOfRequest(request, survey) ?? [])],
      stopsOwed: new Map(underWay.flatMap(stopOwed)),
      inFlight: {
        dayStartMs,
        entries: inFlight.entries - voided.length,
        resting: [...filling, ...survey.orders.map(stakeOfOrder)].slice(0, MAX_FOLLOWED),
        unseen: inFlight.unseen.filter(({ request }) => unseen.has(request)),
      },
    };
  }

  /** The requests whose tags are in neither list yet. Most are listed, and those need not be read. */
  private async stillUnseen(
    { id }: Account,
    { unseen }: InFlightExposure,
    { positions, orders }: Survey,
  ): Promise<StoredRequest[]> {
    const listed = [...positions, ...orders];
    const missing = unseen.filter(({ tag }) => !tag || !listed.some(({ comment }) => comment.startsWith(tag)));
    const found = await Promise.all(missing.map(({ request }) => this.requests.find(id, request)));
    return found.filter((request) => request !== undefined);
  }

  /** On a new day, and after new limits or a restore, the stored figures are rebuilt from the requests. */
  private async recount({ id }: Account, dayStartMs: number, recent: StoredRequest[], survey: Survey) {
    const entries = await this.entries.sentOnAccount(id, new Date(dayStartMs));
    const unseen = [...new Map(recent.map((request) => [request.id, request])).values()].flatMap((request) => {
      const stake = request.exposure !== 'exit' && stakeOfRequest(request, survey);
      return stake ? [{ ...stake, request: request.id }] : [];
    });
    return { entries, unseen };
  }

  /** The pending orders that have filled, and whose positions are not listed yet. */
  private async filling(account: Account, { orders, positions }: Survey): Promise<Stake[]> {
    const listed = new Set([...orders.map(({ ticket }) => ticket), ...positions.map(({ identifier }) => identifier)]);
    const gone = (account.inFlight?.resting ?? []).filter(({ ticket = '' }) => !listed.has(ticket));
    if (gone.length === 0) return [];
    const deals = await this.accounts.terminalOf(account).historySince('historyDeals', Clock.nowMs() - LAG_MS);
    // Only a recent deal shows that it is filling. Without one, the order may have left the list days ago.
    return gone.filter(
      ({ ticket = '' }) =>
        deals.some(({ order }) => order === ticket) &&
        inHistory(ticket, positions, { deals, orders: [] }).state === 'unseen',
    );
  }
}

function stateOfChange({ stage, settledAt, intent, sent }: StoredRequest, lists: Survey): OrderLocation['state'] {
  if (settledAt && !SUCCEEDED.includes(stage)) return 'void';
  const shown =
    intent.kind === 'modify'
      ? lists.orders.some(
          ({ ticket, sl, price_open }) => ticket === intent.order && sl === sent?.sl && price_open === sent.price,
        )
      : 'identifier' in intent &&
        lists.positions.some(({ identifier, sl }) => identifier === intent.identifier && sl === sent?.sl);
  return shown || (settledAt && hasElapsed(settledAt, CHANGE_LAG_MS)) ? 'listed' : 'unseen';
}

/** Prefers what was sent to what was asked for, since the host and the guard can both add a stop. */
function stakeOfRequest({ intent, sent, repair }: StoredRequest, { orders }: Survey): Stake | undefined {
  const { symbol } = intent;
  if (intent.kind === 'place') {
    const { type, price, stoplimit, sl = 0 } = sent ?? intent;
    const owed = repair?.kind === 'set_levels' ? repair.sl : undefined;
    return {
      symbol,
      side: sideOf(type),
      lots: intent.volume,
      sl: sl || (owed ?? 0),
      price: openingPrice(type, price, stoplimit),
    };
  }
  if (intent.kind === 'levels') {
    const { sl } = sent ?? intent;
    return sl === undefined
      ? undefined
      : { symbol, side: intent.side, lots: 0, price: 0, sl, ticket: intent.identifier };
  }
  const order = intent.kind === 'modify' && orders.find(({ ticket }) => ticket === intent.order);
  if (!order) return undefined;
  const { price = order.price_open, stoplimit = order.price_stoplimit, sl = order.sl } = sent ?? intent;
  return { ...stakeOfOrder({ ...order, price_open: price, price_stoplimit: stoplimit, sl }), lots: 0 };
}

function stopOwed({ repairing, repair, result }: StoredRequest): [Ticket, number][] {
  const isOwed = repairing && repair?.kind === 'set_levels' && repair.sl;
  return isOwed && result && 'position' in result ? [[result.position, repair.sl ?? 0]] : [];
}
