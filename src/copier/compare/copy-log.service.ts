import { Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { toPage } from '../../platform/api/fields.js';
import type { CopierWithFollowers } from '../copier-store.js';
import type { CopyEvent } from '../leader/copy-event.entity.js';
import { CopyHistory } from './copy-history.js';
import type { CopyLogQuery } from './copy-log.dto.js';
import { logEntry, repeats } from './log-entry.js';

/** A page of a copier with many followers has fewer lines than were asked for. */
const MAX_OUTCOMES = 1000;

@Injectable()
export class CopyLogService {
  constructor(
    private readonly history: CopyHistory,
    private readonly requests: RequestStore,
    private readonly accounts: AccountsService,
  ) {}

  /** `only` is a follower's account. */
  async page(copier: CopierWithFollowers, query: CopyLogQuery, only?: string) {
    const limit = Math.min(query.limit, Math.floor(MAX_OUTCOMES / (only ? 1 : Math.max(1, copier.followers.length))));
    const rows = await this.history.page(copier.id, query.before, limit + 1);
    const events = rows.slice(0, limit);
    const history = await this.history.ofPositions(
      copier.id,
      events.map(({ positionId }) => positionId),
    );
    const isNeeded = (other: CopyEvent) => other.kind === 'open' || events.some((event) => repeats(other, event));
    const related = [...history.values()].flatMap((all) => all.filter((each, at) => at === 0 || isNeeded(each)));
    const deliveries = await this.history.deliveriesOf([...events, ...related], only);

    const all = [...deliveries.values()].flat();
    const accounts = [
      ...new Set([
        ...all.map(({ accountId }) => accountId),
        ...events.flatMap(({ facts }) => Object.keys(facts.skips ?? {})),
      ]),
    ];
    const [requests, named] = await Promise.all([
      this.requests.findByIds(all.flatMap(({ progress }) => progress.requests)),
      accounts.length > 0 ? this.accounts.list([{ workspace: copier.workspaceId, accounts }]) : [],
    ]);
    const facts = {
      history,
      deliveries,
      requests: new Map(requests.map((request) => [request.id, request])),
      names: new Map(named.map(({ id, name }) => [id, name])),
      only,
      maxCopies: query.copies,
    };
    return toPage(rows, limit, (event) => logEntry(event, facts));
  }
}
