import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { In, LessThan } from 'typeorm';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { AccountSetupService } from '../accounts/account-setup.service.js';
import { PriceSourcesService } from '../accounts/price-sources.service.js';
import { AuditService } from '../audit/audit.service.js';
import { BoundedCache } from '../clock/bounded-cache.js';
import { Clock } from '../clock/clock.js';
import { leftNothing } from '../orders/sweeps/sweep.views.js';
import { Sweeper } from '../orders/sweeps/sweeper.js';
import { Database } from '../platform/database/database.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import type { Actor } from '../platform/principal.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { NO_TICKET } from '../trading/records.js';
import { Competition, CompetitionEntry } from './competition.entities.js';
import { COMPETITION_CHANGED, lockCompetition } from './competitions.service.js';
import { withEquity } from './standings.js';

const SAMPLE_EVERY_MS = 3000;
/** Time after the end for the last prices to reach every host, and for the last entries to be filled or refused. */
const CLOSING_DELAY_MS = 2000;
/**
 * An account that still cannot be closed this long after the end is ranked by its last known equity, so that the
 * competition can settle.
 */
const PATIENCE_MS = 3_600_000;
/** A gateway that has just started gets this long to reach its hosts before it gives up on an account. */
const WARM_UP_MS = 20_000;
const SWEEP_MS = 10_000;
const AT_ONCE = 5;
/** Entrants can read their deals for this long after the end. */
const ACCOUNTS_KEPT_MS = 7 * 86_400_000;
const IDLE_MS = 30_000;
const ITSELF: Actor = { kind: 'system', id: 'competitions' };

/** Keeps score while a competition runs, and settles it. Every step can be repeated, so a restart loses nothing. */
@Injectable()
export class CompetitionScorer {
  private readonly sampled = new BoundedCache<string, true>({ max: 10_000, ttl: SAMPLE_EVERY_MS });

  constructor(
    private readonly priceSources: PriceSourcesService,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly accounts: AccountsService,
    private readonly setup: AccountSetupService,
    private readonly sweeper: Sweeper,
    private readonly keyedTasks: KeyedTasks,
  ) {}

  @Recurring({
    name: 'Scoring competitions',
    everyMs: 1000,
    idleMs: IDLE_MS,
    wakeOn: [COMPETITION_CHANGED],
    oncePerCluster: true,
  })
  async scoreAll(): Promise<'idle' | undefined> {
    const soon = await this.db.repository(Competition).find({
      select: { id: true, startsAt: true },
      where: { stage: 'published', startsAt: LessThan(new Date(Clock.nowMs() + IDLE_MS)) },
    });
    for (const { id, startsAt } of soon) {
      if (startsAt <= Clock.now()) void this.keyedTasks.run(`Scoring ${id}`, () => this.scoreAndSettle(id));
    }
    return soon.length > 0 ? undefined : 'idle';
  }

  private async scoreAndSettle(id: string): Promise<void> {
    const competition = await this.db.repository(Competition).findOneBy({ id, stage: 'published' });
    if (!competition) return;
    const overForMs = Clock.nowMs() - competition.endsAt.getTime();
    const isOver = overForMs >= CLOSING_DELAY_MS;
    if (!isOver && this.sampled.has(id)) return;
    this.sampled.set(id, true);

    const open = { competitionId: id, status: 'admitted', final: false } as const;
    const entries = await this.db
      .repository(CompetitionEntry)
      .find({ select: { id: true, accountId: true, equity: true }, where: open });
    const inTurn = pLimit(AT_ONCE);
    await Promise.all(
      entries.map((entry) => inTurn(() => this.score(competition, entry, isOver).catch(unlessTerminalFailed))),
    );
    if (!isOver) return;
    await this.db.transaction(async (manager) => {
      if ((await lockCompetition(manager, id)).stage !== 'published') return;
      const unclosed = await manager.countBy(CompetitionEntry, open);
      if (unclosed > 0 && (overForMs < PATIENCE_MS || Clock.monotonicMs() < WARM_UP_MS)) return;
      await manager.update(CompetitionEntry, open, { final: true });
      await manager.update(Competition, { id }, { stage: 'settled' });
      await this.audit.record(
        ITSELF,
        { action: 'competition.settle', workspace: null, subject: id, details: { unclosed } },
        manager,
      );
    });
  }

  private async score(
    competition: Competition,
    { id, accountId, equity }: Pick<CompetitionEntry, 'id' | 'accountId' | 'equity'>,
    final: boolean,
  ): Promise<void> {
    const account = await this.accounts.find(accountId);
    const terminal = account && this.accounts.terminalOf(account);
    if (!terminal?.isConnected || (final && account && !(await this.closeAll(competition, account)))) return;
    // Not `report`, which gives the last known figures when the terminal does not answer.
    const { info } = await terminal.call('survey', {});
    if (info.equity === equity && !final) return;
    const entries = this.db.repository(CompetitionEntry);
    const figures = withEquity(await entries.findOneByOrFail({ id }), info.equity, competition, Clock.nowMs());
    await entries.update({ id, final: false }, { ...figures, final });
  }

  /** Prices stand still from the end on, so everyone closes at the same ones however late this runs. */
  private async closeAll({ id }: Competition, account: Account): Promise<boolean> {
    const report = await this.sweeper.run({
      account,
      actor: ITSELF,
      source: 'guard',
      retry: 'after_back_off',
      comment: 'final',
      magic: NO_TICKET,
      deviation: 0,
      cause: `fg:final:${id}`,
      untilMs: Clock.nowMs() + SWEEP_MS,
      select: (open) => Promise.resolve(open),
    });
    return leftNothing(report) && report.unanswered.length === 0;
  }

  @Recurring({ name: 'Archiving competitions', everyMs: 600_000, oncePerCluster: true })
  async archive(): Promise<void> {
    const competitions = this.db.repository(Competition);
    const endsAt = LessThan(new Date(Clock.nowMs() - ACCOUNTS_KEPT_MS));
    for (const { id, stage } of await competitions.find({
      where: { stage: In(['draft', 'settled']), endsAt },
      take: 100,
    })) {
      for (const { accountId } of await this.db.repository(CompetitionEntry).findBy({ competitionId: id })) {
        const account = await this.accounts.find(accountId);
        if (account) await this.setup.remove(ITSELF, account);
      }
      await this.db.repository(CompetitionEntry).update({ competitionId: id }, { accountId: null });
      await this.priceSources.delete(id);
      await (stage === 'draft' ? competitions.delete({ id }) : competitions.update({ id }, { stage: 'archived' }));
    }
  }
}
