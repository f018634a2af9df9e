import { Injectable } from '@nestjs/common';
import { AuditService } from '../audit/audit.service.js';
import type { AuditAction } from '../audit/sentences/actions.js';
import { ApiError, invalid } from '../platform/errors.js';
import { grantOn, type Actor, type Principal } from '../platform/principal.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { ManualTrade, PaperFault, PaperState, PaperTransfer } from '../protocol/paper.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { Account } from './account.entity.js';
import { AccountsService } from './accounts.service.js';

/** The controls of a simulated broker. */
@Injectable()
export class PaperService {
  constructor(
    private readonly accounts: AccountsService,
    private readonly audit: AuditService,
  ) {}

  state(account: Account): Promise<PaperState> {
    return this.brokerOf(account).call('paperState', {});
  }

  setPrice(caller: Principal, account: Account, symbol: string, quote: { bid: number; ask: number } | null) {
    refuseIfBudgeted(caller, account);
    const changed = this.brokerOf(account).call('paperPrice', { symbol, quote });
    return this.recorded(changed, caller, account, 'paper.price', { symbol, quote });
  }

  setFault(caller: Principal, account: Account, fault: PaperFault | null) {
    refuseIfBudgeted(caller, account);
    return this.recorded(this.brokerOf(account).call('paperFault', { fault }), caller, account, 'paper.fault', {
      fault,
    });
  }

  transfer(caller: Principal, account: Account, transfer: PaperTransfer) {
    refuseIfBudgeted(caller, account);
    const changed = this.brokerOf(account).call('paperTransfer', transfer);
    return this.recorded(changed, caller, account, 'paper.transfer', transfer);
  }

  chargeSwap(caller: Principal, account: Account, nights: number) {
    refuseIfBudgeted(caller, account);
    const changed = this.brokerOf(account).call('paperRollover', { nights });
    return this.recorded(changed, caller, account, 'paper.rollover', { nights });
  }

  tradeByHand(caller: Principal, account: Account, trade: ManualTrade) {
    refuseIfBudgeted(caller, account);
    return this.recorded(this.brokerOf(account).call('paperManual', { trade }), caller, account, 'paper.manual', trade);
  }

  private brokerOf(account: Account): RemoteTerminal {
    if (account.driver === 'paper') return this.accounts.terminalOf(account);
    throw new ApiError('not_paper', 'Only a paper account has a simulated broker to control.');
  }

  private async recorded<State>(
    changed: Promise<State>,
    actor: Actor,
    account: Account,
    action: AuditAction,
    details: object,
  ) {
    const state = await changed.catch((error: unknown) => {
      // Here the broker's refusal is about the caller's input, such as a price off the symbol's grid.
      throw error instanceof TerminalFailure && error.code === 'bad_command' ? invalid(error.message) : error;
    });
    await this.audit.record(actor, { action, workspace: account.workspaceId, subject: account.id, details });
    return state;
  }
}

/** No budget applies to what is done at the paper broker directly, so these controls would be a way round one. */
function refuseIfBudgeted(caller: Principal, account: Account): void {
  if (!grantOn(caller, account)?.budget) return;
  throw new ApiError(
    'unbounded_required',
    'This credential has a budget, so it may not control the paper broker. Ask a person to do it in the dashboard.',
  );
}
