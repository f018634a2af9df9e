import { Injectable } from '@nestjs/common';
import { AccountRepository } from '../../accounts/account-repository.js';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import type { Call } from '../../platform/api/endpoint.js';
import { ApiError } from '../../platform/errors.js';
import { Names } from '../../platform/names/names.js';
import { grantOn } from '../../platform/principal.js';
import { zoneOffsetS } from '../../trading/broker-time.js';
import { byKey } from '../../trading/group-by.js';
import { secondsOf } from '../period.js';
import type { StoredTrade } from '../record.entities.js';
import { RecordedAccounts } from '../recorded-accounts.js';
import { FIRST_OPEN_PLACE, firstPlaceAt } from '../trade-ids.js';
import { TypedFilters } from '../typed-filters.js';
import { TradeNotes } from './trade-notes.js';
import { TradeReports } from './trade-reports.js';
import type { NamedTrade, TradeDetail, TradePage, TradesQuery } from './trade.dto.js';
import { fillView, noteView, ownersOf, tradeView } from './trade.views.js';

const PAST_ALL_PLACES = 'z';
/** No index has the hour in a caller's zone, so each page looks for it among so many trades. */
const SEARCHED_FOR_AN_HOUR = 2000;

@Injectable()
export class TradeList {
  constructor(
    private readonly recorded: RecordedAccounts,
    private readonly reports: TradeReports,
    private readonly notes: TradeNotes,
    private readonly accounts: AccountRepository,
    private readonly filters: TypedFilters,
    private readonly names: Names,
  ) {}

  async page(call: Call<string[], TradesQuery>): Promise<TradePage> {
    const { recorded, gaps } = await this.recorded.upToDate(await this.recorded.named(call));
    const query = await this.filters.read(call.input, recorded);
    const owners = byKey(recorded, ({ account }) => account.id);
    const places = placesOf(query, secondsOf(query, recorded[0]?.record.clock));
    const searched = query.hour === undefined ? query.limit + 1 : SEARCHED_FOR_AN_HOUR;
    const found = await this.reports.latest([...owners.keys()], query, places, searched);
    const matching = found.filter((trade) => isInHour(trade, query));
    const trades = matching.slice(0, query.limit);
    const lastSeen = matching.length > trades.length ? trades.at(-1) : found[searched - 1];
    const names = await this.names.of(call.subject, trades.flatMap(ownersOf));
    return {
      items: trades.flatMap((trade) => {
        const owner = owners.get(trade.accountId);
        return owner ? tradeView(trade, owner, names) : [];
      }),
      next: lastSeen?.place ?? null,
      ...(gaps.length > 0 && { gaps }),
    };
  }

  async detail(call: Call<string[], NamedTrade>): Promise<TradeDetail> {
    const { account } = await this.require(call);
    const { recorded, gaps } = await this.recorded.upToDate([account]);
    // Again, since it may just have got a fill.
    const trade = await this.reports.find(call.input.trade);
    if (!trade || !recorded[0]) throw noSuchTrade();
    const [{ fills, leftOut }, notes] = await Promise.all([this.reports.fillsOf(trade), this.notes.of(trade)]);
    const names = await this.names.of(
      [account.workspaceId],
      [
        ...ownersOf(trade),
        ...fills.flatMap(({ facts }) => facts.origin?.owner ?? []),
        ...notes.map(({ authorId }) => authorId),
      ],
    );
    return {
      ...tradeView(trade, recorded[0], names),
      fills: fills.map((fill) => fillView(fill, names)),
      ...(leftOut > 0 && { fills_left_out: leftOut }),
      notes: notes.map((note) => noteView(note, call.caller.id, names)),
      ...(gaps.length > 0 && { gaps }),
    };
  }

  /** A trade on an account that the caller cannot reach looks like none. */
  async require({
    caller,
    subject,
    input,
  }: Call<string[], NamedTrade>): Promise<{ trade: StoredTrade; account: Account }> {
    const trade = await this.reports.find(input.trade);
    const account = await this.accounts.find(trade?.accountId);
    if (!trade || !account || !subject.includes(account.workspaceId) || !grantOn(caller, account)) throw noSuchTrade();
    return { trade, account };
  }
}

function noSuchTrade(): ApiError {
  return new ApiError('no_such_trade', 'There is no such trade. list_trades (GET /v1/trades) shows yours.');
}

function isInHour({ openedAt }: StoredTrade, { hour, time_zone }: TradesQuery): boolean {
  const atMs = openedAt.getTime();
  return hour === undefined || new Date(atMs + 1000 * zoneOffsetS(time_zone, atMs)).getUTCHours() === hour;
}

/** Open trades belong to a period that reaches the present. */
function placesOf(
  { state, before = PAST_ALL_PLACES }: TradesQuery,
  { fromS = 0, toS }: { fromS?: number; toS?: number },
) {
  const endMs = toS === undefined ? Infinity : (toS + 1) * 1000;
  const hasEnded = endMs <= Clock.nowMs();
  const end = hasEnded ? firstPlaceAt(endMs) : state === 'closed' ? FIRST_OPEN_PLACE : PAST_ALL_PLACES;
  return {
    from: state === 'open' ? FIRST_OPEN_PLACE : firstPlaceAt(fromS * 1000),
    before: before < end ? before : end,
  };
}
