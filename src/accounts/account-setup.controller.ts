import { Controller } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { MANAGE_ACCOUNT, TERMINAL_ERRORS, type AccountCall } from './account-call.js';
import { AccountRecordView } from './accounts.dto.js';
import { AccountsService } from './accounts.service.js';
import { Move, NewAccount, NewPassword, RemovedView } from './account-setup.dto.js';
import { AccountSetupService } from './account-setup.service.js';
import { LifecycleService } from './lifecycle.service.js';

/** None of these is a tool: a broker's password must never pass through a chat. */
@Controller()
export class AccountSetupController {
  constructor(
    private readonly accounts: AccountsService,
    private readonly setup: AccountSetupService,
    private readonly lifecycle: LifecycleService,
  ) {}

  @Endpoint({
    route: 'POST /v1/accounts',
    manual: {
      name: 'create_account',
      title: 'Connect an MT5 account, or make a paper one',
      description: 'It is started at once. An MT5 terminal can take minutes: read its status until it is `connected`.',
    },
    access: { on: 'workspace', scope: 'manage', sparesMt5: true },
    input: NewAccount,
    output: AccountRecordView,
    statuses: [201],
    errors: [
      'already_exists',
      'no_host',
      'no_such_host',
      'no_such_account',
      'no_such_symbol',
      'operator_required',
      ...TERMINAL_ERRORS,
    ],
  })
  async create(@Called() { caller, subject: workspace, input }: Call<string, NewAccount>) {
    return this.accounts.view(await this.setup.create(caller, workspace, input));
  }

  @Endpoint({
    route: 'PUT /v1/accounts/:account/password',
    manual: {
      name: 'set_account_password',
      title: "Update an account's password",
      description: 'Stores the password that the broker now expects. A running terminal logs in again with it.',
    },
    access: MANAGE_ACCOUNT,
    input: NewPassword,
    output: AccountRecordView,
    errors: ['account_busy', 'not_mt5', 'person_required'],
  })
  async setPassword(@Called() { caller, subject: account, input }: AccountCall<NewPassword>) {
    await this.accounts.allowInterruption(caller, account, 'terminal');
    return this.accounts.view(await this.lifecycle.setPassword(caller, account, input.password));
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/move',
    manual: {
      name: 'move_account',
      title: 'Move an account to another host',
      description: 'It must be stopped, with no unresolved request. It stays stopped.',
    },
    access: { ...MANAGE_ACCOUNT, only: 'operator' },
    input: Move,
    output: AccountRecordView,
    errors: [
      'account_busy',
      'account_running',
      'host_unreachable',
      'no_host',
      'no_such_host',
      'not_mt5',
      'unresolved_requests',
    ],
  })
  async move(@Called() { caller, subject: account, input }: AccountCall<Move>) {
    return this.accounts.view(await this.setup.move(caller, account, input));
  }

  @Endpoint({
    route: 'DELETE /v1/accounts/:account',
    manual: {
      name: 'remove_account',
      title: 'Remove an account',
      description:
        'Ends its terminal and deletes its password and its trade record. Positions and orders stay at the broker; a paper account loses its books.',
    },
    access: MANAGE_ACCOUNT,
    output: RemovedView,
    errors: ['account_busy', 'unresolved_requests', 'person_required', 'wrong_status'],
  })
  async remove(@Called() { caller, subject: account }: AccountCall): Promise<RemovedView> {
    await this.accounts.allowInterruption(caller, account, 'removal');
    const released = await this.setup.remove(caller, account);
    const atBroker = account.driver === 'mt5' ? ' Its positions and orders stay at the broker.' : '';
    const atHost = released ? '' : ' Its host cannot be reached, and deletes the terminal when it can.';
    return { id: account.id, removed: true, message: `The account is removed.${atBroker}${atHost}` };
  }
}
