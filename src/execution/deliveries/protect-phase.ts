import { Injectable } from '@nestjs/common';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import type { ExitRules } from '../../trading/exit-rules.js';
import { priceLevels } from '../../trading/levels.js';
import { usesR } from '../../trading/risk-multiples.js';
import { levelsOfAdd } from '../../trading/stops.js';
import { attachRules } from '../exit-plans/attachment.js';
import { ExitPlanStore } from '../exit-plans/exit-plan-store.js';
import { hasEntry } from '../instructions/instruction.js';
import { verdict } from '../instructions/reasons.js';
import { entryScopeOf } from '../instructions/scope.js';
import { withLiveLanes } from '../lanes/lane-reader.js';
import { laterMarks } from '../lanes/marks.js';
import { withHoldings, type Holding } from '../lanes/ownership.js';
import { exitRulesOf, pendingEntryOf, protectionAt } from '../planning/entry-plan.js';
import { planProtection, rulesAfterFill } from '../planning/protect-plan.js';
import { setbackOf } from '../steps/setback.js';
import { applyChanges, type DeliveryRun, type RunChange } from './delivery-run.js';
import { laneOfEntry } from './entry-lane.js';
import { LaneFinder } from './lane-finder.js';
import { asProtected, withLevels } from './opened.js';
import type { PhaseHandler } from './phase-handler.js';
import type { EntryProgress } from './progress.js';
import type { PhaseDecision } from './transitions.js';

const NO_TARGET = verdict('stops_not_set', 'The take profit could not be set. Set it by hand.');
const NOT_SHOWN = verdict(
  'unresolved',
  'The position has yet to show in the terminal, so its levels are not confirmed.',
);

/**
 * Reads a new position back, since a broker can drop its levels without a word, and counts them again from the price
 * at which it really filled. A position whose stop cannot be set is closed.
 */
@Injectable()
export class ProtectPhase implements PhaseHandler<'protect'> {
  constructor(
    private readonly finder: LaneFinder,
    private readonly exitPlans: ExitPlanStore,
  ) {}

  async decide(run: DeliveryRun): Promise<PhaseDecision<'protect'>> {
    const { account, terminal, job, progress, delivery } = run;
    const { instruction } = job;
    const { entry } = progress;
    if (!entry || !hasEntry(instruction) || pendingEntryOf(instruction)) return { event: 'finished' };
    if (!progress.bare && !entry.prices.sl && entry.prices.tp === undefined) return { event: 'finished' };

    const lane = laneOfEntry(run.ownership, entry, delivery);
    const { lanes, netting } = await this.finder.read(run, [lane]);
    const changes: RunChange[] = [{ ownership: withLiveLanes(run.ownership, lanes) }];
    const isThis = ({ key }: Holding) => key === entry.key;
    const position = lanes[0]?.positions.find(({ holdings }) => holdings.some(isThis))?.position;
    if (!position) {
      if (lanes[0]?.unresolved.some(isThis)) return { event: 'unsettled', why: NOT_SHOWN, changes };
      return { event: 'finished', changes: [...changes, ...protectIfItShows(applyChanges(run, changes), entry)] };
    }

    let { prices } = entry;
    let recounted: ExitRules | undefined;
    // A copy has its leader's prices, wherever it filled.
    if (entry.filledAt && entry.filledAt !== entry.countedFrom && instruction.action !== 'copy') {
      const instrument = { spec: await terminal.call('symbol', { symbol: lane.symbol }), pipSize: lane.pipSize };
      // A fill beyond the stop leaves no R. The levels then stay as they were sent.
      const protection = protectionAt(instruction, entry.side, entry.filledAt, instrument);
      if (protection) prices = priceLevels(protection, entry.side, entry.filledAt, instrument);
      recounted = protection && exitRulesOf(protection, prices, delivery.id);
      changes.push({ progress: { entry: { ...entry, prices, countedFrom: entry.filledAt } } });
      const stored = prices.rungs?.length || usesR(instruction) ? await this.exitPlans.onAccount(account.id) : [];
      const plan = stored.find(({ target }) => target === entry.key);
      // A plan that has been released is not brought back.
      if (plan && protection) {
        const sent = protectionAt(instruction, entry.side, entry.countedFrom, instrument) ?? {};
        const before = exitRulesOf(sent, entry.prices, delivery.id);
        const rules = rulesAfterFill(plan.rules, before, exitRulesOf(protection, prices, delivery.id));
        const on = { accountId: account.id, lane, netting, stored };
        changes.push({ exitPlans: attachRules(rules, lane.holdings.filter(isThis), on) });
      }
    }

    changes.push(...asProtected(progress, position, recounted));
    const levels = progress.bare && entry.earlierLevels ? levelsOfAdd(entry.side, prices, entry.earlierLevels) : prices;
    const plan = planProtection(position, levels, {
      failedAttempts: progress.setbacks,
      modified: laterMarks(run.ownership, job, entryScopeOf(instruction)).some(({ kind }) => kind === 'modify'),
      onlyTightens: Boolean(instruction.trailing ?? instruction.breakEven ?? entry.earlierLevels),
    });
    if (typeof plan !== 'string') return { event: 'steps_planned', changes: [...changes, { step: plan }] };
    if (plan !== 'no_stop') return { event: 'finished', why: plan === 'no_target' ? NO_TARGET : undefined, changes };
    changes.push({
      note: 'The stop loss could not be set. Closing the position.',
      progress: { undoing: position.identifier },
    });
    return { event: 'stop_refused', changes };
  }

  onStepEnded({ progress }: DeliveryRun, request: StoredRequest): PhaseDecision<'protect'> {
    return SUCCEEDED.includes(request.stage)
      ? { event: 'finished', changes: withLevels(progress, request.sent ?? {}) }
      : { event: 'step_failed', why: setbackOf(request) };
  }
}

/** For an entry that has left no trace. If it went without levels, `LaneUpkeep` revives the delivery when it shows up. */
export function protectIfItShows({ progress, ownership, delivery }: DeliveryRun, { key }: EntryProgress): RunChange[] {
  if (!progress.bare) return [];
  return [{ ownership: withHoldings(ownership, [key], (held) => ({ ...held, protectedBy: delivery.id })) }];
}
