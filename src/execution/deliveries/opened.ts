/** Keeps the figures of a credential's entry true, as it fills and gets its levels. Other owners' entries have none. */
import { fillPrice, filledLots } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import type { ExitRules } from '../../trading/exit-rules.js';
import { NO_TICKET, type Position } from '../../trading/records.js';
import { isMarketType } from '../../trading/vocabulary.js';
import type { RunChange } from './delivery-run.js';
import type { Delivery } from './delivery.entity.js';
import type { Opened, Progress } from './progress.js';

function update({ opened }: Progress, change: (before: Opened) => Partial<Opened>): RunChange[] {
  if (!opened) return [];
  const next = { ...opened, ...change(opened) };
  const losesTheSame = next.lots === opened.lots && next.price === opened.price && next.sl === opened.sl;
  return [{ progress: { opened: losesTheSame ? next : { ...next, loss: undefined } } }];
}

/** A level that is left out stays as it is. */
export function withLevels(progress: Progress, { sl, tp }: { sl?: number; tp?: number }): RunChange[] {
  return update(progress, (before) => ({ sl: sl ?? before.sl, tp: tp ?? before.tp }));
}

export function asFilled(progress: Progress, request: StoredRequest): RunChange[] {
  const { sent, result, orderTicket } = request;
  const position = result && 'position' in result && result.position !== NO_TICKET ? result.position : undefined;
  return update(progress, (planned) => ({
    lots: filledLots(request),
    order: orderTicket ?? undefined,
    // As sent, since the limits can give an order its stop.
    sl: sent?.sl ?? planned.sl,
    tp: sent?.tp ?? planned.tp,
    ...(isMarketType(planned.type) && { price: fillPrice(request) || planned.price, position }),
  }));
}

/** A delivery that has ended `not_executed`, as it is to be shown once its request is known to have filled. */
export function filledAfterAll(delivery: Delivery, request: StoredRequest): Delivery {
  const [filled] = asFilled(delivery.progress, request);
  const progress = { ...delivery.progress, ...filled?.progress, acted: true };
  const message = "It was presumed lost, and has since shown up in the broker's records.";
  return { ...delivery, state: 'done', reason: null, message, progress };
}

/** `rules` if they were counted again from the fill. */
export function asProtected(progress: Progress, { ticket, sl, tp }: Position, rules?: ExitRules): RunChange[] {
  return update(progress, () => ({ position: ticket, sl, tp, ...(rules && { rules }) }));
}
