import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { CustodyService } from '../accounts/custody.service.js';
import { AuditService } from '../audit/audit.service.js';
import { ApiError } from '../platform/errors.js';
import type { Actor } from '../platform/principal.js';
import { CredentialRequests, type HandSettlement, type RequestFilter } from './orders.dto.js';
import { RequestStore } from './requests/request-store.js';
import type { StoredRequest } from './requests/request.entity.js';
import { STAGES, UNRESOLVED, stateOf } from './requests/stages.js';

const MAX_UNRESOLVED_LISTED = 10_000;

/** Looking requests up, and settling one by hand. None of it needs the terminal. */
@Injectable()
export class RequestsService {
  constructor(
    private readonly store: RequestStore,
    private readonly audit: AuditService,
    custody: CustodyService,
  ) {
    custody.findUnresolvedWith(async (account) => (await store.unresolvedBriefly(account)).map(({ id }) => id));
  }

  async get(account: Account, id: string): Promise<StoredRequest> {
    const request = await this.store.find(account.id, id);
    if (request) return request;
    throw new ApiError(
      'no_such_request',
      'This account has no such request, or it is past retention. See list_requests.',
    );
  }

  /** One more than `limit`, which tells whether another page follows. */
  newestFirst(account: Account, { state, symbol, before, limit }: RequestFilter): Promise<StoredRequest[]> {
    const conditions = Object.entries({
      'account_id = ?': account.id,
      'id < ?': before,
      'stage IN (?)': state && STAGES.filter((stage) => stateOf(stage) === state),
      'symbol = ?': symbol,
    }).filter(([, value]) => value !== undefined);
    const where = conditions.map(([condition]) => condition).join(' AND ');
    return this.store.select(`WHERE ${where} ORDER BY id DESC LIMIT ?`, [
      ...conditions.map(([, value]) => value),
      limit + 1,
    ]);
  }

  /** One more than `limit`, as `newestFirst` gives. */
  madeBy(workspace: string, { credential, before = 'z', limit }: CredentialRequests): Promise<StoredRequest[]> {
    return this.store.select('WHERE actor_id = ? AND id < ? AND workspace_id = ? ORDER BY id DESC LIMIT ?', [
      credential,
      before,
      workspace,
      limit + 1,
    ]);
  }

  unresolved(workspaces: readonly string[] | 'everywhere', limit = MAX_UNRESOLVED_LISTED): Promise<StoredRequest[]> {
    if (workspaces === 'everywhere')
      return this.store.select('WHERE stage IN (?) ORDER BY id LIMIT ?', [UNRESOLVED, limit]);
    return this.store.select('WHERE stage IN (?) AND workspace_id IN (?) ORDER BY id LIMIT ?', [
      UNRESOLVED,
      workspaces,
      limit,
    ]);
  }

  async settle(
    actor: Actor,
    account: Account,
    { request: id, outcome, reason }: HandSettlement,
  ): Promise<StoredRequest> {
    const settled = await this.store.advance(await this.get(account, id), {
      event: outcome === 'executed' ? 'confirm_by_hand' : 'dismiss_by_hand',
      facts: { result: { kind: 'by_hand', settledBy: actor.id, reason } },
      shown: true,
    });
    if (!settled) {
      const state = stateOf((await this.get(account, id)).stage);
      throw new ApiError(
        'already_settled',
        `The request is ${state}. Only one whose outcome is unclear can be settled by hand.`,
      );
    }
    const details = { request: id, outcome, reason };
    await this.audit.record(actor, {
      action: 'request.settle',
      workspace: account.workspaceId,
      subject: account.id,
      details,
    });
    return settled;
  }
}
