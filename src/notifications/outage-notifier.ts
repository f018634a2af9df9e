import { Inject, Injectable } from '@nestjs/common';
import { WorkspacesService } from '../access/workspaces.service.js';
import { ACCOUNT_CHANGED } from '../accounts/account-events.js';
import { AccountRepository, type AccountSummary } from '../accounts/account-repository.js';
import { statusOf } from '../accounts/accounts.dto.js';
import { Clock } from '../clock/clock.js';
import { OUTAGE_KINDS, type OutageKind, type TerminalHealth } from '../overview/outages.js';
import { Config } from '../platform/config.js';
import { Notices } from '../platform/notices.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { TERMINAL_STATUS_CHANGED, Terminals } from '../terminal/terminals.js';

const RECALL_PAUSE_MS = 10_000;

/** Until an outage has been reported: when it began, on the monotonic clock. Afterwards: the subject of its notice. */
type Outage = { sinceMs: number } | { subject: string };

const keyOf = (kind: OutageKind, account: string) => `${kind.begun} ${account}`;

/**
 * Stores a notice when an account can no longer trade, and another when it can again. It goes by the states that hosts
 * report. Every worker runs it: an outage's number is part of its notice's subject, so workers that see the same outage
 * store one notice.
 */
@Injectable()
export class OutageNotifier {
  private outages = new Map<string, Outage>();
  private recalledAtMs = -Infinity;

  constructor(
    private readonly accounts: AccountRepository,
    private readonly workspaces: WorkspacesService,
    private readonly notices: Notices,
    private readonly terminals: Terminals,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Recurring({
    name: 'Looking for outages',
    everyMs: 500,
    idleMs: 30_000,
    wakeOn: [ACCOUNT_CHANGED, TERMINAL_STATUS_CHANGED],
  })
  async check(): Promise<'idle' | undefined> {
    if (Clock.monotonicMs() - this.recalledAtMs >= RECALL_PAUSE_MS) await this.recallUnended();
    const running = (await this.accounts.summaries()).filter(({ desired }) => desired === 'running');
    // The accounts of competitions have no owner to tell.
    const owned = await this.workspaces.existingAmong(running.map(({ workspaceId }) => workspaceId));
    const accounts = running.filter(({ workspaceId }) => owned.has(workspaceId));
    const lasting = new Map<string, Outage>();
    for (const account of accounts) {
      const { state, session } = this.terminals.of(account.id, account.hostId);
      const health = statusOf(account, state, session !== undefined);
      for (const kind of OUTAGE_KINDS) {
        const outage = await this.follow(account, health, kind);
        if (outage) lasting.set(keyOf(kind, account.id), outage);
      }
    }
    this.outages = lasting;
    // No event announces that an outage has lasted long enough to be told.
    return [...lasting.values()].some((outage) => 'sinceMs' in outage) ? undefined : 'idle';
  }

  /** Stores the notice that is due, if any. Returns the outage if it still lasts. */
  private async follow(account: AccountSummary, health: TerminalHealth, kind: OutageKind): Promise<Outage | undefined> {
    const about = { workspaceId: account.workspaceId, accountId: account.id };
    const holds = kind.holds(health);
    const outage = this.outages.get(keyOf(kind, account.id)) ?? { sinceMs: Clock.monotonicMs() };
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
    if (!kind.urgent && Clock.monotonicMs() - outage.sinceMs < this.config.TERMINAL_DOWN_MS) return outage;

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
   * their beginning.
   */
  private async recallUnended(): Promise<void> {
    for (const kind of OUTAGE_KINDS) {
      for (const { account, subject } of await this.notices.unendedOutages(kind))
        this.outages.set(keyOf(kind, account), { subject });
    }
    this.recalledAtMs = Clock.monotonicMs();
  }
}
