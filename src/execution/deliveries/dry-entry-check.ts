import { Injectable } from '@nestjs/common';
import type { BudgetPreview } from '../../orders/sending/budgeted-trades.js';
import { PreTradeCheck } from '../../orders/sending/pre-trade-check.js';
import type { TradeIntent } from '../../trading/intent.js';
import { describeBreach } from '../../trading/breach-wording.js';
import { RETCODE, refusalAdvice, retcodeName } from '../../trading/retcodes.js';
import { tagComment } from '../../trading/tag.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { DeliveryRun } from './delivery-run.js';
import type { PlannedEntry } from './planned-entry.js';
import { withLevels } from './opened.js';
import { OwnerBudgets } from './owner-budgets.js';
import type { PhaseDecision } from './transitions.js';

/** What the account's limits, the owner's budget and the terminal would make of the order of a dry run. */
@Injectable()
export class DryEntryCheck {
  constructor(
    private readonly preTradeCheck: PreTradeCheck,
    private readonly budgets: OwnerBudgets,
  ) {}

  async judge(run: DeliveryRun, planned: PlannedEntry): Promise<Omit<PhaseDecision, 'event'>> {
    const { account, progress, wouldClose, wouldCancel } = run;
    const dry = { closed: wouldClose, cancelled: wouldCancel, rungs: planned.opened.rules.ladder?.rungs.length ?? 0 };
    const { intent, ...guard } = await this.preTradeCheck.preview(account, planned.step.intent, dry);
    // The limits can give an order its stop.
    const changes = intent.kind === 'place' && intent.sl ? withLevels(progress, { sl: intent.sl }) : [];
    const { breach, claim, needsApproval }: BudgetPreview = guard.breach
      ? { breach: guard.breach, needsApproval: false }
      : await this.budgets.preview(run, planned.step);
    if (breach) return { why: verdict('limit_exceeded', describeBreach(breach)), changes };
    const why = await this.askTerminal(run, intent, planned);
    if (why) return { why, changes };
    return { changes: [...changes, { progress: { claim, ...(needsApproval && { needsApproval }) } }] };
  }

  private async askTerminal(
    { terminal, job, wouldClose }: DeliveryRun,
    intent: TradeIntent,
    { mayGoBare }: PlannedEntry,
  ): Promise<Verdict | undefined> {
    // The terminal would judge the order beside positions that a live run has closed by then.
    if (intent.kind !== 'place' || wouldClose.size > 0) return undefined;
    const comment = tagComment('dryrun', job.owner.source, intent.comment);
    const { retcode } = (await terminal.call('check', { intent: { ...intent, comment } })).result;
    if (retcode === 0 || (retcode === RETCODE.INVALID_STOPS && mayGoBare)) return undefined;
    return verdict(
      'rejected',
      `The terminal's check failed with ${retcodeName(retcode)}. ${refusalAdvice(retcode) ?? ''}`,
    );
  }
}
