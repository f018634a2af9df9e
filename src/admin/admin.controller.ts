import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { AccountRepository } from '../accounts/account-repository.js';
import { AccountRecordView } from '../accounts/accounts.dto.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { HostView } from '../accounts/hosts.dto.js';
import { HostsService } from '../accounts/hosts.service.js';
import { LifecycleService, type LifecycleChange } from '../accounts/lifecycle.service.js';
import { AuditQuery, auditEntryView } from '../audit/audit.dto.js';
import { AuditService } from '../audit/audit.service.js';
import { idsIn } from '../audit/sentences/describe-entry.js';
import { RequestReports } from '../orders/requests/request-reports.js';
import { AccountRequestView, accountRequestView } from '../orders/requests/request.views.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf, toPage } from '../platform/api/fields.js';
import { ApiError } from '../platform/errors.js';
import { Names } from '../platform/names/names.js';
import { AdminAuditEntry, AnyAccount, Drain, Figures, Page } from './admin.dto.js';
import * as tools from './admin.tools.js';
import { FiguresService } from './figures.service.js';

const READ = { on: 'caller', scope: 'admin:read' } as const;
const TERMINAL = {
  access: { on: 'caller', scope: 'admin:terminals' },
  input: AnyAccount,
  output: AccountRecordView,
  errors: ['no_such_account', 'account_busy', 'person_required'],
} as const;

/** What an operator key can do. No endpoint here trades, or reads or makes a credential, so no admin scope allows that. */
@Controller()
export class AdminController {
  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly hosts: HostsService,
    private readonly accounts: AccountsService,
    private readonly lifecycle: LifecycleService,
    private readonly requests: RequestReports,
    private readonly figures: FiguresService,
    private readonly audit: AuditService,
    private readonly names: Names,
  ) {}

  @Endpoint({ route: 'GET /v1/admin/hosts', manual: tools.LIST_HOSTS, access: READ, output: z.array(HostView) })
  listHosts() {
    return this.hosts.list();
  }

  @Endpoint({
    route: 'POST /v1/admin/hosts/:host/drain',
    manual: tools.DRAIN_HOST,
    access: { on: 'caller', scope: 'admin:hosts' },
    input: Drain,
    output: HostView,
    errors: ['no_such_host'],
  })
  drain(@Called() { caller, input }: Call<undefined, Drain>) {
    return this.hosts.change(caller, input);
  }

  @Endpoint({
    route: 'GET /v1/admin/accounts',
    manual: tools.LIST_ACCOUNTS,
    access: READ,
    input: Page,
    output: pageOf(AccountRecordView),
  })
  async listAccounts(@Called() { input: { before, limit } }: Call<undefined, Page>) {
    return toPage(await this.accountRepository.newestFirst(before, limit + 1), limit, (account) =>
      this.accounts.view(account),
    );
  }

  @Endpoint({ route: 'POST /v1/admin/accounts/:account/start', manual: tools.START_TERMINAL, ...TERMINAL })
  start(@Called() call: Call<undefined, AnyAccount>) {
    return this.change(call, 'start');
  }

  @Endpoint({ route: 'POST /v1/admin/accounts/:account/stop', manual: tools.STOP_TERMINAL, ...TERMINAL })
  stop(@Called() call: Call<undefined, AnyAccount>) {
    return this.change(call, 'stop');
  }

  @Endpoint({
    route: 'GET /v1/admin/requests/unresolved',
    manual: tools.LIST_UNRESOLVED,
    access: READ,
    input: Page.pick({ limit: true }),
    output: z.array(AccountRequestView),
  })
  async listUnresolved(@Called() { input }: Call<undefined, Page>) {
    return (await this.requests.unresolved('everywhere', input.limit)).map(accountRequestView);
  }

  @Endpoint({ route: 'GET /v1/admin/figures', manual: tools.GET_FIGURES, access: READ, output: Figures })
  getFigures() {
    return this.figures.read();
  }

  @Endpoint({
    route: 'GET /v1/admin/audit',
    manual: tools.LIST_AUDIT,
    access: { on: 'caller', scope: 'admin:audit' },
    input: AuditQuery,
    output: pageOf(AdminAuditEntry),
  })
  async listAudit(@Called() { input }: Call<undefined, AuditQuery>) {
    const entries = await this.audit.everywhere(input, input.limit + 1);
    const names = await this.names.of('all', entries.flatMap(idsIn));
    return toPage(entries, input.limit, (entry) => ({
      ...auditEntryView(entry, names),
      workspace: entry.workspaceId,
    }));
  }

  private async change({ caller, input }: Call<undefined, AnyAccount>, change: LifecycleChange) {
    const account = await this.accounts.find(input.account);
    if (!account)
      throw new ApiError('no_such_account', 'There is no such account. admin_list_accounts shows them all.');
    if (change === 'stop') await this.accounts.allowInterruption(caller, account, 'terminal');
    return this.accounts.view(await this.lifecycle.change(caller, account, change));
  }
}
