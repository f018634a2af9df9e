import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { CopierLookup } from '../../copier/copier-lookup.js';
import { CopierStore } from '../../copier/copier-store.js';
import { holdersIn, OpenCopies } from '../../copier/open-copies.js';
import { HooksService } from '../../hooks/setup/hooks.service.js';
import { RequestReports } from '../../orders/requests/request-reports.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { invalidField } from '../../platform/errors.js';
import { isId } from '../../platform/ids.js';
import { factsOf, titleOf } from '../../platform/notice-wording.js';
import { Notices, type OpenSeries } from '../../platform/notices.js';
import type { Actor } from '../../platform/principal.js';
import { InstructionApprovals } from '../../trades/approval/instruction-approvals.js';
import { OUTAGE_KINDS } from '../outages.js';
import type { AttentionItem, AttentionView } from './attention.dto.js';
import { accountItems, approvalItem, copierItems, hookItems, noticeItem, ranked, requestItems } from './items.js';
import { Situations, type Setup } from './situations.js';
import { JUDGED_KINDS, standingOf } from './standing.js';

const MAX_SERIES = 300;
/** Leaves the pool's connections to trades. */
const JUDGED_AT_ONCE = 4;
/** A notice is stored before what it tells of, and terminals' lists lag, so a younger one can seem cured and not be. */
const CURED_FOR_GOOD_AFTER_MS = 60_000;

const DISMISSIBLE = [...JUDGED_KINDS, ...OUTAGE_KINDS.map(({ begun }) => begun)];

/** What a workspace's people have to look at now. It is worked out when it is asked for, so no task runs for it. */
@Injectable()
export class AttentionService {
  constructor(
    private readonly notices: Notices,
    private readonly accounts: AccountsService,
    private readonly hooks: HooksService,
    private readonly copiers: CopierStore,
    private readonly copierLookup: CopierLookup,
    private readonly copies: OpenCopies,
    private readonly requests: RequestReports,
    private readonly approvals: InstructionApprovals,
    private readonly situations: Situations,
    private readonly audit: AuditService,
  ) {}

  /** With `only`, just the items that are about one of these accounts. */
  async of(workspace: string, only?: readonly string[]): Promise<AttentionView> {
    const [accounts, hooks, copiers, requests, waiting] = await Promise.all([
      this.accounts.list([{ workspace }]),
      this.hooks.list([workspace]),
      this.copiers.inWorkspaces([workspace]).then((stored) => this.copierLookup.views(stored)),
      this.requests.needingAttention(workspace),
      this.approvals.waiting([workspace]),
    ]);
    const items = [
      ...requestItems(requests),
      ...waiting.map(approvalItem),
      ...(await this.ofAccounts(workspace, accounts)),
      ...hooks.flatMap(hookItems),
      ...(await this.ofCopiers(workspace, { accounts, hooks, copiers })),
      ...(await this.ofNotices(workspace, { accounts, hooks, copiers })),
    ];
    return ranked(items.filter(({ facts }) => only?.includes(facts.account ?? '') ?? true));
  }

  /** For everyone in the workspace. An item's id is its latest notice's, so a later repeat makes a new item. */
  async dismiss(person: Actor, workspace: string, ids: readonly string[]): Promise<void> {
    if (!ids.every((id) => isId('ntc', id)))
      throw invalidField('items', 'has one that cannot be dismissed, and stays until it is put right');
    const notices = (await this.notices.oldestFirst(ids)).filter(
      ({ workspaceId, kind }) => workspaceId === workspace && DISMISSIBLE.includes(kind),
    );
    if (notices.length === 0) return;
    const titles = [...new Set(notices.map((notice) => titleOf(notice.kind, factsOf(notice))))];
    const change = {
      action: 'attention.dismiss',
      workspace,
      subject: workspace,
      details: { titles, items: ids },
    } as const;
    await this.audit.commit(person, change, async (manager) => {
      for (const notice of notices) await this.notices.clearUpTo(notice, manager);
    });
  }

  private async ofAccounts(workspace: string, accounts: Account[]): Promise<AttentionItem[]> {
    const views = accounts.map((account) => this.accounts.view(account));
    const outages = [];
    for (const kind of OUTAGE_KINDS.filter((each) => views.some((view) => each.holds(view))))
      outages.push(await this.notices.unendedOutagesIn(workspace, kind));
    const told = outages.flat();
    return views.flatMap((view) => accountItems(view, told, Clock.nowMs()));
  }

  private async ofCopiers(workspace: string, { accounts, copiers }: Setup): Promise<AttentionItem[]> {
    const down = accounts.filter((account) => !this.accounts.terminalOf(account).isConnected).map(({ id }) => id);
    const leaderless = copiers.filter(({ leader }) => down.includes(leader));
    const stranded = await this.copies.of(workspace, leaderless);
    return copiers.flatMap((copier) => copierItems(copier, holdersIn(stranded, copier.id)));
  }

  private async ofNotices(workspace: string, setup: Setup): Promise<AttentionItem[]> {
    const open = await this.notices.openSeries(workspace, JUDGED_KINDS, MAX_SERIES);
    if (open.length === 0) return [];
    const latest = open.map((series) => series.latest);
    const situationOf = await this.situations.reader(workspace, latest, setup);
    const judge = async (series: OpenSeries) => {
      const notice = series.latest;
      const situation = situationOf(notice);
      const standing = await standingOf(notice.kind, situation);
      // Stored, so that it is not judged at every call, and does not come back with the next trouble.
      if (standing === 'cured' && hasElapsed(notice.createdAt, CURED_FOR_GOOD_AFTER_MS))
        await this.notices.clearUpTo(notice);
      return standing === 'stands' ? noticeItem(series, situation) : [];
    };
    const inTurn = pLimit(JUDGED_AT_ONCE);
    return (await Promise.all(open.map((series) => inTurn(judge, series)))).flat();
  }
}
