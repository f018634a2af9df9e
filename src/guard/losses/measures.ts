/** What a loss record says of an account at one moment, for judging an entry and for the status. */
import { difference, sum } from '../../trading/grid.js';
import {
  hasLossLimit,
  LOSS_RULES,
  PROGRESS_RULES,
  type Breach,
  type Limits,
  type LossGauges,
  type LossRecord,
} from '../../trading/limits.js';
import type { Progress } from '../../trading/progress.js';
import type { Funds } from './amounts.js';
import { lossGauges } from './gauges.js';
import { caveatsOf } from './history-wording.js';
import { progressOf, type Present, type ProgressBar } from './progress.js';
import { isTargetReached } from './tally.js';

export interface Measures {
  /** Null if there is a loss limit and it cannot be measured now. */
  losses: LossGauges | null;
  /** Null if there is a rule of progress and it cannot be measured now. */
  progress: Progress | null;
  /** The rules of progress that bar every entry now. */
  progressBars?: ProgressBar[];
  /** Why `losses` or `progress` is null, in sentences, where more is known than that the terminal did not answer. */
  unmeasured?: string;
  /** What the figures could not take into account, in sentences for the status. */
  caveats: string[];
}

const BARRING = ['profit_target', 'pause_after_losses'] as const;
const DEAL_MISSING = "The broker's history does not show the latest trade yet.";

const unknownBar = (rule: ProgressBar['breach']['rule'], message: string): ProgressBar => ({
  breach: { rule, limit: null, value: null, unmeasured: { cause: 'history_unread' } },
  message,
  until: null,
});

export function unmeasured(limits: Limits, why?: string): Measures {
  return {
    losses: hasLossLimit(limits) ? null : {},
    progress: PROGRESS_RULES.some((rule) => limits[rule]) ? null : {},
    progressBars: BARRING.filter((rule) => limits[rule]).map((rule) =>
      unknownBar(rule, why ?? "The account's history cannot be read just now."),
    ),
    unmeasured: why,
    caveats: [],
  };
}

export function measuresOf(limits: Limits, record: LossRecord, present: Present): Measures {
  const { progress, bars } = progressOf(limits, record, present);
  const doubted = mayBarOnceRead(limits, record, present.funds);
  return {
    losses: lossGauges(limits, record, present.funds, 'counts'),
    progress,
    progressBars: doubted && bars.length === 0 ? [unknownBar(doubted, DEAL_MISSING)] : bars,
    caveats: caveatsOf(limits, record),
  };
}

/** The rule that may bar entries once the deals behind an unexplained change of the balance are read. */
export function mayBarOnceRead(limits: Limits, { balance, tally, run }: LossRecord, funds: Funds) {
  const change = difference(funds.balance, balance);
  if (change === 0) return undefined;
  // A rise can end a trade that has lost all the same, by its costs or its earlier closes.
  if (limits.pause_after_losses && (change < 0 || run?.owing?.length)) return 'pause_after_losses';
  if (change < 0 || !tally) return undefined;
  return isTargetReached(limits, { ...tally, profit: sum([tally.profit, change]) }) ? 'profit_target' : undefined;
}

/** What bars an entry whatever its size: a rule of progress, or a loss limit whose history is not in order. */
export function judgeMeasures(limits: Limits, measures: Measures): Breach | undefined {
  const rule = measures.unmeasured === undefined ? undefined : LOSS_RULES.find((name) => limits[name]);
  if (rule) return { rule, limit: null, value: null, unmeasured: { cause: 'history_unread' } };
  return measures.progressBars?.[0]?.breach;
}
