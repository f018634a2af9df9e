import { Injectable } from '@nestjs/common';
import { Revocations } from '../../access/revocations.js';
import { WorkspacesService } from '../../access/workspaces.service.js';
import type { Account } from '../../accounts/account.entity.js';
import { isInMoney } from '../../orders/budgets/money-verdict.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { Intake } from '../../orders/sending/intake.js';
import type { Budget } from '../../platform/principal.js';
import type { Order } from '../../trading/records.js';
import type { PlaceableOrderType } from '../../trading/vocabulary.js';
import { GUARD } from '../guard-actor.js';
import { intentOf } from './put-back-rules.js';

/** Places a pulled order again, in the name of whoever placed it, so that it stays in their budget. */
@Injectable()
export class PutBackSender {
  constructor(
    private readonly requests: RequestStore,
    private readonly intake: Intake,
    private readonly revocations: Revocations,
    private readonly workspaces: WorkspacesService,
  ) {}

  async send(
    account: Account,
    order: Order & { type: PlaceableOrderType },
    key: string,
  ): Promise<StoredRequest | 'revoked'> {
    const maker = await this.requests.makerOf(account.id, order);
    const budget = maker && (await this.budgetOf(maker, account));
    if (budget === 'revoked') return budget;
    const actor = maker ? { kind: maker.actorKind, id: maker.actorId } : GUARD;
    const source = !maker || maker.source === 'journal' ? 'guard' : maker.source;
    const approved = maker?.approval && { approval: maker.approval, approvedBefore: true };
    return this.intake.submitOwn({ account, actor, source, key, budget }, { intent: intentOf(order), ...approved });
  }

  /** Only the budget in money is checked again. The order's lots and its place among the day's entries were allowed before. */
  private async budgetOf(
    { actorKind, actorId: id }: StoredRequest,
    account: Account,
  ): Promise<Budget | 'revoked' | undefined> {
    if (actorKind !== 'api_key' && actorKind !== 'connection') return undefined;
    const [standing] = await this.revocations.standings([{ id, workspace: account.workspaceId }]);
    // A workspace without a row is a module's own, such as the competitions'. Its grants are not stored with the key.
    if (!standing?.grant) return (await this.workspaces.exists(account.workspaceId)) ? 'revoked' : undefined;
    const { scopes, accounts, budget } = standing.grant;
    if (!scopes.includes('trade') || accounts?.includes(account.id) === false) return 'revoked';
    return isInMoney(budget) ? { ...budget, max_entries_per_day: undefined } : undefined;
  }
}
