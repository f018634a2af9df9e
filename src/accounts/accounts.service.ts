import { Injectable } from '@nestjs/common';
import { In, LessThan } from 'typeorm';
import { EndpointDispatcher } from '../access/endpoint-dispatcher.js';
import { Database } from '../platform/database/database.js';
import { gathered } from '../platform/database/gathered.js';
import { ApiError } from '../platform/errors.js';
import { isId } from '../platform/ids.js';
import type { Grant, Principal } from '../platform/principal.js';
import type { AccountReport } from '../protocol/account.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { Terminals } from '../terminal/terminals.js';
import { Account } from './account.entity.js';
import { accountRecordView, type AccountRecordView, type StoppedView } from './accounts.dto.js';
import { HostsService } from './hosts.service.js';
import { refusalToInterrupt, type Interruption } from './interruption.js';

const MAX_ACCOUNTS_LISTED = 10_000;

@Injectable()
export class AccountsService {
  /** Set by the module that owns lanes. */
  openLanesOf: (account: Account) => Promise<StoppedView['stays_open']> = () => Promise.resolve([]);
  private readonly byId: (id: string) => Promise<readonly Account[]>;

  constructor(
    private readonly db: Database,
    private readonly hosts: HostsService,
    private readonly terminals: Terminals,
    dispatcher: EndpointDispatcher,
  ) {
    const table = db.table(Account);
    this.byId = gathered(
      (ids) => table.select('WHERE id IN (?)', [ids]),
      ({ id }) => id,
    );
    dispatcher.findWith('account', { find: (id) => this.find(id), reachesMt5: ({ driver }) => driver !== 'paper' });
  }

  async find(id: unknown): Promise<Account | undefined> {
    return isId('acc', id) ? (await this.byId(id))[0] : undefined;
  }

  terminalOf(account: Account): RemoteTerminal {
    return this.terminals.of(account.id, account.hostId);
  }

  list(grants: readonly Pick<Grant, 'workspace' | 'accounts'>[]): Promise<Account[]> {
    const where = grants.map(({ workspace, accounts }) => ({
      workspaceId: workspace,
      ...(accounts && { id: In(accounts) }),
    }));
    return this.db.repository(Account).find({ where, order: { id: 'ASC' }, take: MAX_ACCOUNTS_LISTED });
  }

  /** Of every workspace, the newest first. */
  page(before: string | undefined, take: number): Promise<Account[]> {
    return this.db
      .repository(Account)
      .find({ where: before ? { id: LessThan(before) } : {}, order: { id: 'DESC' }, take });
  }

  view(account: Account): AccountRecordView {
    return accountRecordView(account, this.hosts.byId(account.hostId), this.terminalOf(account));
  }

  /** Throws unless the caller may take the account's terminal away. Returns the lanes that no alert could then close. */
  async allowInterruption(caller: Principal, account: Account, kind: Interruption['kind']) {
    const lanes = await this.openLanesOf(account);
    const refusal = refusalToInterrupt(caller, account, { kind, hasOpenLanes: lanes.length > 0 });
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
