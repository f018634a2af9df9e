import { Injectable } from '@nestjs/common';
import { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { IS_NEW_ORDER, RequestStore } from '../orders/requests/request-store.js';
import { StoredRequest } from '../orders/requests/request.entity.js';
import { SUCCEEDED } from '../orders/requests/stages.js';
import { Checkpoint, type Inspection, type Inspector } from '../orders/sending/checkpoint.js';
import { firstIdAt } from '../platform/ids.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { Survey } from '../protocol/methods.js';
import { toBrokerMs } from '../trading/broker-time.js';
import { difference } from '../trading/grid.js';
import { TradeIntent } from '../trading/intent.js';
import type { Breach, Limits, Stake, Tally } from '../trading/limits.js';
import type { Ticket } from '../trading/records.js';
import { sideOf } from '../trading/vocabulary.js';
import { tradingDay } from './calendar.js';
import { judge, judgeOffhand, ruleNeedingSurvey, type Standing } from './judge.js';
import { Losses } from './losses.service.js';
import { stakeOf, whereabouts, whereaboutsInHistory, type Whereabouts } from './stakes.js';

const HISTORY_MARGIN_S = 60;
const DAY_S = 86_400;
const RECENT_MS = 300_000;
const MAX_UNSEEN = 200;

/** Gathers what a judgement needs, and gives it to the sender and to dry runs alike. */
@Injectable()
export class Guard implements Inspector {
  constructor(
    private readonly accounts: AccountsService,
    private readonly requests: RequestStore,
    private readonly losses: Losses,
    checkpoint: Checkpoint,
  ) {
    checkpoint.staffWith(this);
  }

  async inspect({ id, accountId, intent }: StoredRequest): Promise<Inspection> {
    // Before anything else is read. If another entry goes out from here on, the turn has moved and this one is judged again.
    const account = await this.accounts.find(accountId);
    if (!account?.limits) return {};
    const { guardTurn: turn } = account;
    const { breach, tally, opens } = await this.assess(account, account.limits, intent);
    if (breach) return { breach };
    if (!tally || !opens) return { pass: { turn, tally: intent.kind === 'place' ? null : account.tally } };
    return {
      pass: {
        turn,
        tally: { ...tally, entries: tally.entries + 1, unseen: [...tally.unseen, { ...opens, request: id }] },
      },
    };
  }

  async preview(
    account: Account,
    intent: TradeIntent,
    closedFirst?: ReadonlyMap<Ticket, number>,
  ): Promise<Breach | undefined> {
    return account.limits ? (await this.assess(account, account.limits, intent, closedFirst)).breach : undefined;
  }

  async standing(account: Account, limits: Limits, symbol?: string): Promise<Standing> {
    const nowMs = Date.now();
    const { startMs } = tradingDay(limits, nowMs);
    const known = account.tally?.dayStartMs === startMs ? account.tally : undefined;
    const [survey, followed] = await Promise.all([
      this.accounts.terminalOf(account).call('survey', { symbol }),
      known ? this.stillUnseen(account, known) : this.recentEntries(account, nowMs),
    ]);
    const tally = known ?? (await this.recount(account, startMs, followed, survey));
    const places = await this.locate(account, followed, survey, nowMs);
    const voided = known
      ? followed.filter(({ id, createdAt }) => places.get(id) === 'void' && createdAt.getTime() >= startMs).length
      : 0;
    return {
      ...{ ...survey, nowMs, losses: await this.losses.gauges(account, limits, survey.info) },
      tally: {
        ...tally,
        entries: tally.entries - voided,
        unseen: tally.unseen.filter(({ request }) => places.get(request) === 'unseen'),
      },
    };
  }

  private async assess(
    account: Account,
    limits: Limits,
    intent: TradeIntent,
    closedFirst?: ReadonlyMap<Ticket, number>,
  ): Promise<{ breach?: Breach; tally?: Tally; opens?: Stake }> {
    const breach = judgeOffhand(limits, intent, Date.now());
    const rule = ruleNeedingSurvey(limits, intent);
    if (breach || !rule) return { breach };
    const unchecked = { breach: { rule, limit: null, value: null } };
    try {
      const standing = await this.standing(account, limits, intent.symbol);
      if (standing.tally.unseen.length >= MAX_UNSEEN) return unchecked;
      const positions = closedFirst
        ? standing.positions
            .map((open) => ({ ...open, volume: difference(open.volume, closedFirst.get(open.identifier) ?? 0) }))
            .filter(({ volume }) => volume > 0)
        : standing.positions;
      return { ...judge(limits, intent, { ...standing, positions }), tally: standing.tally };
    } catch (error) {
      if (error instanceof TerminalFailure) return unchecked;
      throw error;
    }
  }

  private async stillUnseen({ id }: Account, { unseen }: Tally): Promise<StoredRequest[]> {
    return (await Promise.all(unseen.map(({ request }) => this.requests.find(id, request)))).filter(
      (found) => found !== undefined,
    );
  }

  private async recentEntries({ id }: Account, nowMs: number): Promise<StoredRequest[]> {
    const since = firstIdAt('req', new Date(nowMs - 2 * RECENT_MS));
    const unresolved = await this.requests.inStages(id, ['sending', 'unknown', 'accepted']);
    const filled = await this.requests.select(
      `WHERE account_id = ? AND id >= ? AND stage IN (?) AND ${IS_NEW_ORDER} ORDER BY id DESC LIMIT ${MAX_UNSEEN}`,
      [id, since, SUCCEEDED],
    );
    return [...new Map([...unresolved, ...filled].map((request) => [request.id, request])).values()].filter(
      ({ intent }) => intent.kind === 'place',
    );
  }

  /** On a new day, and after new limits or a restore, the tally is made afresh from the requests. */
  private async recount(
    { id }: Account,
    dayStartMs: number,
    recent: StoredRequest[],
    { specs }: Survey,
  ): Promise<Tally> {
    const entries = await this.requests.countEntries(
      'account_id = ? AND handed_at IS NOT NULL',
      [id],
      new Date(dayStartMs),
    );
    const unseen = recent.flatMap(({ id: request, intent, sent }) => {
      if (intent.kind !== 'place') return [];
      const level = {
        symbol: intent.symbol,
        side: sideOf(intent.type),
        lots: intent.volume,
        price: (sent ?? intent).price ?? 0,
        sl: intent.sl ?? 0,
      };
      return [{ ...stakeOf(level, specs), request }];
    });
    return { dayStartMs, entries, unseen };
  }

  private async locate(
    account: Account,
    requests: StoredRequest[],
    survey: Survey,
    nowMs: number,
  ): Promise<Map<string, Whereabouts>> {
    const places = new Map(requests.map((request) => [request.id, whereabouts(request, survey, nowMs) ?? 'unseen']));
    const unclear = requests.filter((request) => !whereabouts(request, survey, nowMs));
    const terminal = this.accounts.terminalOf(account);
    const { clock } = terminal;
    if (unclear.length === 0 || !clock) return places;

    const fromS =
      Math.floor(toBrokerMs(Math.min(...unclear.map(({ createdAt }) => createdAt.getTime())), clock) / 1000) -
      HISTORY_MARGIN_S;
    const query = { fromS, toS: fromS + DAY_S };
    const anyPending = unclear.some(({ sent }) => sent?.action !== 'deal');
    const [deals, orders] = await Promise.all([
      terminal.call('historyDeals', { query }),
      anyPending ? terminal.call('historyOrders', { query }) : [],
    ]);
    for (const request of unclear)
      places.set(request.id, whereaboutsInHistory(request, survey.positions, { deals, orders }));
    return places;
  }
}
