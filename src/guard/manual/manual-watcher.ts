import { Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../../feed/consumer.js';
import { Notices } from '../../platform/notices.js';
import type { Limits } from '../../trading/limits.js';
import { tradingDay } from '../calendar.js';
import { isNetting } from '../checks/account-snapshot.js';
import { GuardedAccounts, LIMITS_SET } from '../guarded-accounts.js';
import type { ManualTrade } from './authorship.js';
import { lotsClosing, ManualJudge, type Guarded } from './manual-judge.js';
import type { ManualRecord, WatchedTrades } from './manual-record.entity.js';
import { ManualRecords } from './manual-records.js';
import { ManualRemedies } from './manual-remedies.js';
import { breachNotice, remedyFor, type Remedy } from './manual-response.js';
import { isPlainlyHarmless, listedIn, remembering, type Seen } from './seen-trades.js';

/** The least and the most that a trade whose author is unclear waits for its next look. */
const UNCLEAR_PAUSE_MS = { least: 200, most: 10_000 };

/** The stored record, with the harmless changes since then. */
interface Memory extends Pick<ManualRecord, 'turn' | 'watched'> {
  /** The pushed list that was older than the last read of the terminal. */
  outdated: LiveAccount['positions'];
  /** When a full look is due even if nothing changes. */
  dueAtMs: number;
}

/**
 * Holds trades that Fillgate did not send to the account's limits. Each pushed list is compared in memory, so an exit or
 * a tagged order of Fillgate's costs neither a query nor a call of the terminal.
 */
@Injectable()
export class ManualWatcher implements FeedConsumer<Limits> {
  /** By the interest that it was made under. New limits have none. */
  private readonly memories = new WeakMap<Limits, Memory>();

  constructor(
    private readonly guarded: GuardedAccounts,
    private readonly accounts: AccountsService,
    private readonly records: ManualRecords,
    private readonly judge: ManualJudge,
    private readonly remedies: ManualRemedies,
    private readonly notices: Notices,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest<Limits>[]> {
    return (await this.guarded.list(only)).map(({ id, limits }) => ({ account: id, data: limits }));
  }

  @ConsumesFeed({ name: 'Judging trades made in MT5', on: ['trades'], rereadOn: [LIMITS_SET] })
  async watch(live: LiveAccount, interest: Limits): Promise<number | undefined> {
    const known = this.memories.get(interest);
    const memory = (known && afterHarmlessChanges(known, live)) ?? (await this.look(live, known));
    if (memory === 'unguarded') return undefined;
    if (memory === 'overtaken') return UNCLEAR_PAUSE_MS.least;
    this.memories.set(interest, memory);
    return memory.dueAtMs === Infinity ? undefined : Math.max(0, memory.dueAtMs - Clock.nowMs());
  }

  private async look(live: LiveAccount, known: Memory | undefined): Promise<Memory | 'unguarded' | 'overtaken'> {
    // The record first. If the limits change after this read, it cannot be written, and so nothing is acted on.
    const stored = await this.records.find(live.id);
    const found = await this.accounts.find(live.id);
    if (!found?.limits) return 'unguarded';
    const account = { ...found, limits: found.limits };
    const [outdated, readAtMs] = [live.positions, Clock.nowMs()];
    const survey = await this.accounts.terminalOf(account).call('survey', {});
    if (!stored) return this.records.beginWith(account.id, survey).then(() => 'overtaken');

    const before = known?.turn === stored.turn ? known.watched : stored.watched;
    const listed = listedIn(survey);
    // What was pushed to nobody may hide several changes in one, so at first a tag is not taken at its word.
    const changed = Object.values(listed).filter((now) =>
      before === stored.watched ? !isSame(before.seen, now) : !isPlainlyHarmless(before.seen[now.ticket], now),
    );
    const { trades, unclear } = await this.judge.attribute(account, changed, before, isNetting(survey));
    let watched = before;
    for (const trade of trades) watched = await this.respond(account, trade, watched, stored.turn);

    const clear = Object.fromEntries(Object.entries(listed).filter(([ticket]) => !unclear.includes(ticket)));
    const seen = { ...remembering(before.seen, clear, readAtMs), ...only(before.seen, unclear) };
    watched = { ...watched, seen, seenAtMs: unclear.length > 0 ? before.seenAtMs : readAtMs };
    const isNews = changed.length > unclear.length;
    const record = isNews
      ? await this.records.replace(stored, watched)
      : { accountId: account.id, turn: stored.turn, watched };
    const after = record && (await this.carryOut(account, record));
    if (!after) return 'overtaken';

    const unclearForMs = Math.max(UNCLEAR_PAUSE_MS.least, (readAtMs - before.seenAtMs) / 4);
    const againMs = unclear.length > 0 ? Clock.nowMs() + Math.min(unclearForMs, UNCLEAR_PAUSE_MS.most) : Infinity;
    return {
      turn: after.turn,
      watched: after.watched,
      outdated,
      dueAtMs: Math.min(againMs, ...after.watched.remedies.map(({ dueAtMs }) => dueAtMs)),
    };
  }

  /** The notice comes before the record, so that a crash between the two loses none. Its subject keeps it single. */
  private async respond(account: Guarded, trade: ManualTrade, watched: WatchedTrades, turn: number) {
    const { ticket } = trade.on;
    // A trade that is being put right is judged by that, whatever is done to its stop meanwhile.
    const isBusy = watched.remedies.some((remedy) => remedy.trade.on.ticket === ticket && remedy.step === 'await_stop');
    if (trade.kind === 'change' && isBusy) return watched;

    const { id: accountId, workspaceId, limits } = account;
    const verdict = await this.judge.judge(account, trade, watched);
    const occasion = {
      id: trade.kind === 'entry' ? trade.order : `${ticket}-${turn}`,
      limits,
      madeMs: this.judge.madeMs(account, trade),
      nowMs: Clock.nowMs(),
      closingLots: lotsClosing(watched.remedies).get(ticket) ?? 0,
    };
    const remedy = remedyFor(trade, verdict, occasion);
    const breach = verdict.ofTrade ?? verdict.ofStop;
    if (breach) {
      const notice = breachNotice(accountId, trade, breach, remedy, occasion);
      await this.notices.tell({ workspaceId, accountId, variant: ticket, ...notice });
    }

    const { startMs: dayStartMs } = tradingDay(limits, occasion.madeMs);
    const count = 1 + (watched.entries.dayStartMs === dayStartMs ? watched.entries.count : 0);
    return {
      ...watched,
      entries: trade.kind === 'entry' ? { dayStartMs, count } : watched.entries,
      remedies: remedy ? [...watched.remedies, remedy] : watched.remedies,
    };
  }

  private async carryOut(account: Guarded, record: ManualRecord): Promise<ManualRecord | undefined> {
    const { watched } = record;
    const isDue = ({ dueAtMs }: Remedy) => dueAtMs <= Clock.nowMs();
    if (!watched.remedies.some(isDue)) return record;
    const next = await Promise.all(
      watched.remedies.map(async (remedy) =>
        isDue(remedy) ? this.remedies.advance(account, remedy, watched) : remedy,
      ),
    );
    return this.records.replace(record, { ...watched, remedies: next.filter((remedy) => remedy !== undefined) });
  }
}

/** Undefined if it takes a full look. */
function afterHarmlessChanges(memory: Memory, { positions, orders }: LiveAccount): Memory | undefined {
  const nowMs = Clock.nowMs();
  if (nowMs >= memory.dueAtMs) return undefined;
  if (!positions || !orders || positions === memory.outdated) return memory;
  const { seen } = memory.watched;
  const listed = listedIn({ positions, orders });
  if (!Object.values(listed).every((now) => isPlainlyHarmless(seen[now.ticket], now))) return undefined;
  return { ...memory, watched: { ...memory.watched, seen: remembering(seen, listed, nowMs), seenAtMs: nowMs } };
}

function isSame(seen: Seen, { ticket, lots, sl, price, changedMsc }: Seen[string]): boolean {
  const before = seen[ticket];
  return before?.lots === lots && before.sl === sl && before.price === price && before.changedMsc === changedMsc;
}

function only(seen: Seen, tickets: readonly string[]): Seen {
  return Object.fromEntries(Object.entries(seen).filter(([ticket]) => tickets.includes(ticket)));
}
