import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { isInMoney } from '../../orders/budgets/money-verdict.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { withhold } from '../../orders/requests/transition.js';
import { BudgetedTrades, type BudgetPreview } from '../../orders/sending/budgeted-trades.js';
import { Intake, type OwnSubmission } from '../../orders/sending/intake.js';
import type { Trade } from '../../orders/sending/new-request.js';
import { tightensStop } from '../../trading/stops.js';
import { OwnerRegistry } from '../instructions/owner-registry.js';
import type { Owner } from '../instructions/owner.js';
import type { DeliveryRun } from './delivery-run.js';

/** A budget in money reads the owner's other accounts. An exit that is next in line must not wait for their terminals. */
const PATIENCE_MS = 250;
const CHECK_KEPT_MS = 60_000;

const mayHaveBudget = ({ kind }: Owner) => kind === 'api_key' || kind === 'connection';

/** Holds a delivery's steps to its owner's budget, as that is when each step becomes a request. */
@Injectable()
export class OwnerBudgets {
  /** By a step's key: the checks that have outlasted a run. Another worker makes its own, and the key admits only one. */
  private readonly checks = new BoundedCache<string, Promise<StoredRequest>>({
    max: 10_000,
    ttl: CHECK_KEPT_MS,
  });

  constructor(
    private readonly intake: Intake,
    private readonly budgeted: BudgetedTrades,
    private readonly owners: OwnerRegistry,
  ) {}

  /** What the budget would make of a planned entry: whether it breaks it, or needs a person's approval. */
  async preview({ job, account }: DeliveryRun, { intent }: Trade): Promise<BudgetPreview> {
    const budget = mayHaveBudget(job.owner) && (await this.owners.statusOf(job.owner, account.id))?.budget;
    if (!budget || intent.kind !== 'place') return { needsApproval: false };
    return this.budgeted.preview({ actor: job.owner, account, budget }, intent);
  }

  /** Undefined while the budget is still being checked. That goes on, and a later call gets its result. */
  async submit(
    { job, account, phase }: DeliveryRun,
    own: OwnSubmission,
    step: Trade,
  ): Promise<StoredRequest | undefined> {
    if (!mayHaveBudget(job.owner) || !mayAddRisk(step)) return this.intake.submitOwn(own, step);
    const status = await this.owners.statusOf(job.owner, account.id);
    if (status?.mayEnter && !status.budget) return this.intake.submitOwn(own, step);

    const { intent } = step;
    const budgeted = { ...own, budget: status?.budget };
    if (intent.kind === 'place' && status?.mayEnter) {
      return this.submitWithin(budgeted, step, async () => ({
        ...step,
        ...(await this.budgeted.orderOfInstruction(budgeted, intent, job.approvedLots)),
      }));
    }
    // Counted again from the fill, a stop can come out wider than the one that the budget allowed. That one stays.
    if (intent.kind === 'levels' && phase === 'protect')
      return this.intake.submitOwn(own, { ...step, intent: { ...intent, tighten_only: true } });
    if (intent.kind === 'modify' && job.tightensOnly) return this.submitWithin(budgeted, step);
    // It was planned for a credential that has since been revoked, or been given a budget.
    return this.intake.withholdOwn(own, step, withhold('credential_revoked'));
  }

  private async submitWithin(
    own: OwnSubmission,
    step: Trade,
    prepare?: () => Promise<Trade>,
  ): Promise<StoredRequest | undefined> {
    const check = this.checks.get(own.key) ?? this.intake.submitOwn(own, step, prepare);
    this.checks.delete(own.key);
    if (!isInMoney(own.budget)) return check;
    const request = await Clock.timeout(check, { milliseconds: PATIENCE_MS, message: false });
    if (!request) this.checks.set(own.key, check);
    return request;
  }
}

function mayAddRisk({ intent, position }: Trade): boolean {
  if (intent.kind !== 'levels') return intent.kind === 'place' || intent.kind === 'modify';
  return !intent.tighten_only && intent.sl !== undefined && !(position && tightensStop(position, intent.sl));
}
