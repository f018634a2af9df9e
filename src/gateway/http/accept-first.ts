import type { EventEmitter } from 'node:events';
import { Clock } from '../../clock/clock.js';

/** The longest that calls are held back at a time. */
const MAX_HOLD_MS = 100;
/** In an overload the turns stay long until the orders under way have ended, which takes more than the usual hold. */
const MAX_HOLD_IN_OVERLOAD_MS = 1000;

/**
 * Node accepts one connection in each turn of its event loop, and a busy turn is long. New callers, those with an exit
 * among them, would then wait in the kernel, unseen, for as long as the old ones keep the process busy. So while
 * connections are coming in, calls are held back, which makes the turns short. A lone connection loses no time.
 */
export function acceptFirst(
  server: EventEmitter,
  isOverloaded: () => boolean,
): (request: unknown, response: unknown, next: () => void) => void {
  let held: (() => void)[] | undefined;
  let acceptedThisTurn = false;

  function endTurn(untilMs: number): void {
    if (acceptedThisTurn && Clock.monotonicMs() < untilMs) {
      acceptedThisTurn = false;
      setImmediate(endTurn, untilMs);
      return;
    }
    const released = held ?? [];
    held = undefined;
    for (const next of released) next();
  }

  server.on('connection', () => {
    acceptedThisTurn = true;
    if (held) return;
    held = [];
    setImmediate(endTurn, Clock.monotonicMs() + (isOverloaded() ? MAX_HOLD_IN_OVERLOAD_MS : MAX_HOLD_MS));
  });
  return (_request, _response, next) => (held ? void held.push(next) : next());
}
