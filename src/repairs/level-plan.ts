/** The next step in giving a position the levels that it is owed. */
import type { SetLevels } from '../orders/requests/repair.js';
import type { StoredRequest } from '../orders/requests/request.entity.js';
import { stateOf, SUCCEEDED } from '../orders/requests/stages.js';
import type { Position } from '../trading/records.js';
import { tightensStop, type Levels } from '../trading/stops.js';

export const MAX_ATTEMPTS = 3;

/** The levels to send, or how the position stands. `attempts` are the requests made so far, oldest first. */
export function planLevels(
  owed: SetLevels,
  position: Position,
  attempts: readonly StoredRequest[],
): Partial<Levels> | 'wait' | 'done' | 'no_stop' | 'no_target' {
  const last = attempts.at(-1);
  if (last && stateOf(last.stage) === 'pending') return 'wait';
  // A fallback is met by any stop or target, because whoever made the request sets its own from the fill price.
  const lacksStop = owed.isFallback ? Boolean(owed.sl) && !position.sl : tightensStop(position, owed.sl);
  const lacksTarget = Boolean(owed.tp) && (owed.isFallback ? !position.tp : position.tp !== owed.tp);
  if (last && SUCCEEDED.includes(last.stage))
    return lacksTarget && last.intent.kind === 'levels' && !last.intent.tp ? 'no_target' : 'done';
  if (!lacksStop && !lacksTarget) return 'done';
  if (attempts.length >= MAX_ATTEMPTS) return lacksStop ? 'no_stop' : 'no_target';
  // A target that the price has passed gets the whole request rejected, and must not cost the position its stop.
  const withTarget = lacksTarget && !(lacksStop && attempts.length === MAX_ATTEMPTS - 1);
  return { sl: lacksStop ? owed.sl : undefined, tp: withTarget ? owed.tp : undefined };
}
