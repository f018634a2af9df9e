import { Injectable } from '@nestjs/common';
import { CredentialRepository } from '../../access/credential-repository.js';
import { AccountRepository } from '../../accounts/account-repository.js';
import { HooksService } from '../../hooks/setup/hooks.service.js';
import { RequestReports } from '../../orders/requests/request-reports.js';
import { Database } from '../../platform/database/database.js';
import { ChecklistMark } from './checklist-mark.entity.js';
import type { ChecklistView } from './checklist.dto.js';

type Mark = ChecklistMark['mark'];

const GONE: ChecklistView = { steps: null, hook: null };
const FIRST_TRADES = { alert_trade: 'hook', ai_trade: 'mcp' } as const;

/** A new workspace's way to its first alert and its first AI trade. */
@Injectable()
export class ChecklistService {
  constructor(
    private readonly db: Database,
    private readonly accounts: AccountRepository,
    private readonly hooks: HooksService,
    private readonly credentials: CredentialRepository,
    private readonly requests: RequestReports,
  ) {}

  async of(workspace: string): Promise<ChecklistView> {
    const stored = await this.db.repository(ChecklistMark).findBy({ workspaceId: workspace });
    const marks = new Set(stored.map(({ mark }) => mark));
    const isOver = () => marks.has('hidden') || (marks.has('alert_trade') && marks.has('ai_trade'));
    if (isOver()) return GONE;

    const sources = await this.requests.sourcesThatTraded(workspace);
    for (const mark of ['alert_trade', 'ai_trade'] as const) {
      if (marks.has(mark) || !sources.includes(FIRST_TRADES[mark])) continue;
      await this.mark(workspace, mark);
      marks.add(mark);
    }
    if (isOver()) return GONE;

    const hooks = await this.hooks.list([workspace]);
    const ready = hooks.find(({ targets }) => targets.length > 0);
    return {
      steps: {
        account: (await this.accounts.countIn(workspace, this.db.manager)) > 0,
        hook: marks.has('alert_trade') || ready !== undefined,
        alert_trade: marks.has('alert_trade'),
        // An app that uses an API key has no connection, and shows only by its trade.
        ai_app: marks.has('ai_trade') || (await this.credentials.anyAppMayTrade(workspace)),
        ai_trade: marks.has('ai_trade'),
      },
      hook: (ready ?? hooks[0])?.id ?? null,
    };
  }

  async hide(workspace: string): Promise<ChecklistView> {
    await this.mark(workspace, 'hidden');
    return GONE;
  }

  private mark(workspaceId: string, mark: Mark): Promise<void> {
    return this.db.table(ChecklistMark).insertAll([{ workspaceId, mark }], this.db.manager, 'skip_duplicates');
  }
}
