/** What a position that has just opened still needs of the levels that its instruction asked for. */
import { isDeepStrictEqual } from 'node:util';
import type { ExitRules } from '../../trading/exit-rules.js';
import { hasLevels, type Prices } from '../../trading/levels.js';
import type { Position } from '../../trading/records.js';
import { tightensStop } from '../../trading/stops.js';
import type { PlannedStep } from '../steps/step.js';
import { levelsStep } from './modify-plan.js';

const MAX_ATTEMPTS = 3;

interface ProtectFacts {
  failedAttempts: number;
  /** A later `modify` has set its levels, which must not be undone. */
  modified: boolean;
  /** Trailing or break-even may have moved the stop already, or the entry added to a position that had a stop. */
  onlyTightens: boolean;
}

/** The step to take or, when there is none left, how the position stands. */
export function planProtection(
  position: Position,
  asked: Prices,
  { failedAttempts, modified, onlyTightens }: ProtectFacts,
): PlannedStep | 'protected' | 'no_stop' | 'no_target' {
  const wanted = onlyTightens && !tightensStop(position, asked.sl) ? { tp: asked.tp } : asked;
  const lacking = asked.sl && !position.sl ? 'no_stop' : asked.tp && !position.tp ? 'no_target' : undefined;
  if (hasLevels(position, wanted) || (modified && lacking !== 'no_stop')) return 'protected';
  // Levels that are merely off by the slippage get one attempt.
  return failedAttempts < (lacking ? MAX_ATTEMPTS : 1)
    ? levelsStep(position, wanted, onlyTightens)
    : (lacking ?? 'protected');
}

/** The rules as counted from the real fill. One that is no longer as it was `sent` has been changed since, and is left out. */
export function rulesAfterFill(stored: ExitRules, sent: ExitRules, counted: ExitRules): ExitRules {
  const names = (['trailing', 'breakEven', 'ladder'] as const).filter(
    (name) => counted[name] && isDeepStrictEqual(stored[name], sent[name]),
  );
  return Object.fromEntries(names.map((name) => [name, counted[name]]));
}
