import { Inject, Injectable } from '@nestjs/common';
import { WorkspacesService } from '../access/workspaces.service.js';
import { AccountRepository, type AccountSummary } from '../accounts/account-repository.js';
import { AccountScan, SCAN_SCHEDULE } from '../accounts/account-scan.js';
import { statusOf } from '../accounts/accounts.dto.js';
import { Clock } from '../clock/clock.js';
import { OUTAGE_KINDS, type OutageKind, type TerminalHealth } from '../overview/outages.js';
import { Config } from '../platform/config.js';
import { Events } from '../platform/events.js';
import { Notices } from '../platform/notices.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { Terminals } from '../terminal/terminals.js';

const RECALL_PAUSE_MS = 10_000;

/** Until an outage has been reported: when it began, on the monotonic clock. Afterwards: the subject of its notice. */
type Outage = { sinceMs: number } | { subject: string };

/**
 * Stores a notice when an account can no longer trade, and another when it can again. It goes by the states that hosts
 * report. Every worker runs it: an outage's number is part of its notice's subject, so workers that see the same outage
 * store one notice.
 */
@Injectable()
export class OutageNotifier {
  /** By account. */
  private readonly outages = new Map<string, Map<OutageKind, Outage>>();
  private readonly scan: AccountScan;
  private recalledAtMs = -Infinity;

  constructor(
    accounts: AccountRepository,
    events: Events,
    private readonly workspaces: WorkspacesService,
    private readonly notices: Notices,
    private readonly terminals: Terminals,
    @Inject(Config) private readonly config: Config,
  ) {
    this.scan = new AccountScan(accounts, events, terminals);
  }

  @Recurring({ name: 'Looking for outages', everyMs: 500, ...SCAN_SCHEDULE })
  check(): Promise<'idle' | undefined> {
    // No event announces that an outage has lasted long enough to be told.
    for (const [account, outages] of this.outages) {
      if ([...outages.values()].some((outage) => 'sinceMs' in outage && this.hasLasted(outage)))
        this.scan.include(account);
    }
    return this.scan.run((accounts, only) => this.visit(accounts, only));
  }

  /** Returns whether an outage has yet to be told. */
  private async visit(accounts: AccountSummary[], only: readonly string[] | undefined): Promise<boolean> {
    if (Clock.monotonicMs() - this.recalledAtMs >= RECALL_PAUSE_MS) await this.recallUnended(only !== undefined);
    const running = accounts.filter(({ desired }) => desired === 'running');
    // The accounts of competitions have no owner to tell.
    const owned = await this.workspaces.existingAmong(running.map(({ workspaceId }) => workspaceId));
    const over = new Set(only ?? this.outages.keys());
    for (const account of running.filter(({ workspaceId }) => owned.has(workspaceId))) {
      const { state, session } = this.terminals.of(account.id, account.hostId);
      const health = statusOf(account, state, session !== undefined);
      if (!this.outages.has(account.id) && !OUTAGE_KINDS.some((kind) => kind.holds(health))) continue;
      const lasting = new Map<OutageKind, Outage>();
      for (const kind of OUTAGE_KINDS) {
        const outage = await this.follow(account, health, kind);
        if (outage) lasting.set(kind, outage);
      }
      if (lasting.size === 0) continue;
      this.outages.set(account.id, lasting);
      over.delete(account.id);
    }
    for (const account of over) this.outages.delete(account);
    return [...this.outages.values()].some((outages) => [...outages.values()].some((outage) => 'sinceMs' in outage));
  }

  private hasLasted({ sinceMs }: { sinceMs: number }): boolean {
    return Clock.monotonicMs() - sinceMs >= this.config.TERMINAL_DOWN_MS;
  }

  /** Stores the notice that is due, if any. Returns the outage if it still lasts. */
  private async follow(account: AccountSummary, health: TerminalHealth, kind: OutageKind): Promise<Outage | undefined> {
    const about = { workspaceId: account.workspaceId, accountId: account.id };
    const holds = kind.holds(health);
    const outage = this.outages.get(account.id)?.get(kind) ?? { sinceMs: Clock.monotonicMs() };
    if ('subject' in outage) {
      if (holds !== false) return outage;
      await this.notices.tell({
        ...about,
        kind: kind.ended,
        subject: outage.subject,
        message: kind.whenEnded,
        facts: {},
      });
      return undefined;
    }
    if (!holds) return undefined;
    if (!kind.urgent && !this.hasLasted(outage)) return outage;

    const subject = await this.subjectFor(account.id, kind);
    const facts = { reason: health.causes[0] ?? health.status };
    await this.notices.tell({ ...about, kind: kind.begun, subject, message: kind.describe(health), facts });
    return { subject };
  }

  /** The subject of the account's last outage if that has not ended, or else a new one. */
  private async subjectFor(account: string, kind: OutageKind): Promise<string> {
    const { number = 0, hasEnded = true } = (await this.notices.lastOutage(account, kind)) ?? {};
    return `${account}:${hasEnded ? number + 1 : number}`;
  }

  /**
   * Loads the outages that have no closing notice yet, so that their end is reported even if another worker reported
   * their beginning. A run that visits only some accounts leaves theirs to the next.
   */
  private async recallUnended(visitsOnlySome: boolean): Promise<void> {
    for (const kind of OUTAGE_KINDS) {
      for (const { account, subject } of await this.notices.unendedOutages(kind)) {
        this.outages.set(account, new Map(this.outages.get(account)).set(kind, { subject }));
        if (visitsOnlySome) this.scan.include(account);
      }
    }
    this.recalledAtMs = Clock.monotonicMs();
  }
}
