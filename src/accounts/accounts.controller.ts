import { Controller, Inject } from '@nestjs/common';
import { z } from 'zod';
import { limited } from '../platform/api/answer.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { ListLimit } from '../platform/api/fields.js';
import { Config, baseUrl } from '../platform/config.js';
import { MANAGE_ACCOUNT, READ_ACCOUNT, READ_ACCOUNTS, type AccountCall } from './account-call.js';
import { AccountNaming } from './account-naming.service.js';
import { NewName } from './account-setup.dto.js';
import {
  AccountRecordView,
  AccountStatusView,
  AccountView,
  ConnectLinkQuery,
  ConnectLinkView,
  LogQuery,
  LogView,
  StoppedView,
  accountView,
} from './accounts.dto.js';
import { AccountsService } from './accounts.service.js';
import * as tools from './accounts.tools.js';
import { connectCommand, connectPath } from './connect-command.js';
import { LifecycleService, type LifecycleChange } from './lifecycle.service.js';

const LIFECYCLE = {
  access: MANAGE_ACCOUNT,
  output: AccountRecordView,
  errors: ['account_busy', 'person_required'],
} as const;

@Controller()
export class AccountsController {
  constructor(
    private readonly accounts: AccountsService,
    private readonly lifecycle: LifecycleService,
    private readonly naming: AccountNaming,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Endpoint({
    route: 'GET /v1/accounts',
    manual: tools.LIST_ACCOUNTS,
    access: READ_ACCOUNTS,
    input: ListLimit,
    output: z.array(AccountRecordView),
  })
  async list(@Called() { caller, subject: workspaces, input }: Call<string[], ListLimit>) {
    const views = (
      await this.accounts.list(caller.grants.filter(({ workspace }) => workspaces.includes(workspace)))
    ).map((account) => this.accounts.view(account));
    return limited(views, input.limit, 'first', 'Raise `limit` for more.');
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account',
    operationId: 'account',
    manual: tools.GET_ACCOUNT,
    access: READ_ACCOUNT,
    output: AccountView,
  })
  async get(@Called() { subject: account }: AccountCall) {
    return accountView(account, await this.accounts.report(account));
  }

  @Endpoint({
    route: 'PATCH /v1/accounts/:account',
    manual: tools.RENAME_ACCOUNT,
    access: MANAGE_ACCOUNT,
    input: NewName,
    output: AccountRecordView,
    errors: ['already_exists'],
  })
  async rename(@Called() { caller, subject: account, input }: AccountCall<NewName>) {
    return this.accounts.view(await this.naming.rename(caller, account, input.name));
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/status',
    manual: tools.GET_ACCOUNT_STATUS,
    access: READ_ACCOUNT,
    output: AccountStatusView,
  })
  async status(@Called() { subject: account }: AccountCall) {
    const report = await this.accounts.tryReport(account);
    return { ...this.accounts.view(account), live: report && accountView(account, report) };
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/logs',
    manual: { name: 'get_account_logs', title: "The terminal's log", description: 'Its last lines, oldest first.' },
    access: MANAGE_ACCOUNT,
    input: LogQuery,
    output: LogView,
    errors: ['account_not_connected'],
  })
  async logs(@Called() { subject: account, input: { lines } }: AccountCall<LogQuery>): Promise<LogView> {
    return { lines: await this.accounts.terminalOf(account).call('logs', { lines }) };
  }

  @Endpoint({ route: 'POST /v1/accounts/:account/start', manual: tools.START_ACCOUNT, ...LIFECYCLE })
  start(@Called() call: AccountCall) {
    return this.change(call, 'start');
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/stop',
    manual: tools.STOP_ACCOUNT,
    ...LIFECYCLE,
    output: StoppedView,
  })
  async stop(@Called() call: AccountCall): Promise<StoppedView> {
    const stays_open = await this.accounts.allowInterruption(call.caller, call.subject, 'terminal');
    return { ...(await this.change(call, 'stop')), stays_open };
  }

  @Endpoint({ route: 'POST /v1/accounts/:account/restart', manual: tools.RESTART_ACCOUNT, ...LIFECYCLE })
  async restart(@Called() call: AccountCall) {
    const { isConnected } = this.accounts.terminalOf(call.subject);
    await this.accounts.allowInterruption(call.caller, call.subject, isConnected ? 'terminal' : 'revival');
    return this.change(call, 'restart');
  }

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/connect-link',
    manual: tools.CONNECT_ACCOUNT_LINK,
    access: { on: 'workspace', scope: 'read' },
    input: ConnectLinkQuery,
    output: ConnectLinkView,
  })
  connectLink(@Called() { subject: workspace, input }: Call<string, ConnectLinkQuery>) {
    const message =
      "Give the person `url`, or have them run `command` on the gateway's machine. Both ask for the rest.";
    return {
      url: baseUrl(this.config) + connectPath(workspace, input),
      command: connectCommand(workspace, input),
      message,
    };
  }

  private async change({ caller, subject: account }: AccountCall, change: LifecycleChange) {
    return this.accounts.view(await this.lifecycle.change(caller, account, change));
  }
}
