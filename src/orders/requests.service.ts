import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { ListsUnresolvedRequests } from '../accounts/extension-points.js';
import { AuditService } from '../audit/audit.service.js';
import { ApiError } from '../platform/errors.js';
import type { Actor } from '../platform/principal.js';
import type { HandSettlement } from './orders.dto.js';
import { RequestStore } from './requests/request-store.js';
import type { StoredRequest } from './requests/request.entity.js';
import { stateOf } from './requests/stages.js';

/** Looking requests up, and settling one by hand. None of it needs the terminal. */
@Injectable()
export class RequestsService {
  constructor(
    private readonly store: RequestStore,
    private readonly audit: AuditService,
  ) {}

  @ListsUnresolvedRequests()
  async unresolvedIds(account: string): Promise<string[]> {
    return (await this.store.unresolvedBriefly(account)).map(({ id }) => id);
  }

  async get(account: Account, id: string): Promise<StoredRequest> {
    const request = await this.store.find(account.id, id);
    if (request) return request;
    throw new ApiError(
      'no_such_request',
      'This account has no such request, or it is past retention. See list_requests.',
    );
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
