import { Injectable } from '@nestjs/common';
import { AuditService } from '../audit/audit.service.js';
import type { Actor } from '../platform/principal.js';
import { ApiError, invalid } from '../platform/errors.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { PaperFault, PaperState } from '../protocol/paper.js';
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

  setPrice(actor: Actor, account: Account, symbol: string, quote: { bid: number; ask: number } | null) {
    const changed = this.brokerOf(account).call('paperPrice', { symbol, quote });
    return this.recorded(changed, actor, account, 'paper.price', { symbol, quote });
  }

  setFault(actor: Actor, account: Account, fault: PaperFault | null) {
    return this.recorded(this.brokerOf(account).call('paperFault', { fault }), actor, account, 'paper.fault', {
      fault,
    });
  }

  private brokerOf(account: Account): RemoteTerminal {
    if (account.driver === 'paper') return this.accounts.terminalOf(account);
    throw new ApiError('not_paper', 'Prices and faults can be set on paper accounts only.');
  }

  private async recorded(
    changed: Promise<PaperState>,
    actor: Actor,
    account: Account,
    action: string,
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
