import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ApiError } from '../platform/errors.js';
import { Extensions, type MethodOf } from '../platform/extensions.js';
import type { Grant, Principal } from '../platform/principal.js';
import type { AccountReport } from '../protocol/account.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { Terminals } from '../terminal/terminals.js';
import { AccountRepository } from './account-repository.js';
import type { Account } from './account.entity.js';
import { accountRecordView, type AccountRecordView } from './accounts.dto.js';
import { HasWaitingExits, ListsOpenLanes, RefusesInterruption } from './extension-points.js';
import { HostsService } from './hosts.service.js';
import { refusalToInterrupt, type Interruption } from './interruption.js';

@Injectable()
export class AccountsService implements OnModuleInit {
  private laneListers: MethodOf<typeof ListsOpenLanes>[] = [];
  private objectors: MethodOf<typeof RefusesInterruption>[] = [];
  private hasWaitingExits!: MethodOf<typeof HasWaitingExits>;

  constructor(
    private readonly repository: AccountRepository,
    private readonly extensions: Extensions,
    private readonly hosts: HostsService,
    private readonly terminals: Terminals,
  ) {}

  onModuleInit(): void {
    this.laneListers = this.extensions.all(ListsOpenLanes).map(({ run }) => run);
    this.objectors = this.extensions.all(RefusesInterruption).map(({ run }) => run);
    this.hasWaitingExits = this.extensions.one(HasWaitingExits);
  }

  find(id: unknown): Promise<Account | undefined> {
    return this.repository.find(id);
  }

  terminalOf(account: Account): RemoteTerminal {
    return this.terminals.of(account.id, account.hostId);
  }

  list(grants: readonly Pick<Grant, 'workspace' | 'accounts'>[]): Promise<Account[]> {
    return this.repository.grantedBy(grants);
  }

  view(account: Account): AccountRecordView {
    return accountRecordView(account, this.hosts.byId(account.hostId), this.terminalOf(account));
  }

  /**
   * Throws unless the caller may stop, restart or remove the terminal. Returns the open lanes, which nothing could
   * close meanwhile.
   */
  async allowInterruption(caller: Principal, account: Account, kind: Interruption['kind']) {
    for (const object of this.objectors) await object(caller, account, kind);
    const lanes = (await Promise.all(this.laneListers.map((list) => list(account)))).flat();
    const hasExitsToCome = lanes.length > 0 || (await this.hasWaitingExits(account.id));
    const refusal = refusalToInterrupt(caller, account, { kind, hasExitsToCome });
    if (refusal) throw refusal;
    return lanes;
  }

  /** Null when the host cannot be reached. */
  async tryReport(account: Account): Promise<AccountReport | null> {
    try {
      return await this.terminalOf(account).call('report', {});
    } catch (error) {
      if (error instanceof TerminalFailure) return null;
      throw error;
    }
  }

  async report(account: Account): Promise<AccountReport> {
    const report = await this.tryReport(account);
    if (report) return report;
    throw new ApiError('engine_unavailable', "The account's terminal host cannot be reached. Try again shortly.");
  }
}
