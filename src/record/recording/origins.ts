/** An order's origin, from the request that sent it and the instruction behind that. Pure. */
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { jobBehind } from '../../execution/deliveries/last-fill.js';
import { signalOf } from '../../execution/instructions/signal.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import type { StoredInstruction } from '../../trades/instruction.entities.js';
import { compact } from '../../trading/compact.js';
import { hasName } from '../../wording/ids.js';
import type { Dealing, Origin } from '../origin.js';

export function originOf(request: StoredRequest, delivery?: Delivery, given?: StoredInstruction): Origin | undefined {
  const { id, source, actorId, intent, sent } = request;
  if (source === 'journal') return undefined;
  const job = delivery?.job;
  // A step that went without its levels has them only in its delivery.
  const stops = intent.kind === 'place' ? [sent?.sl, intent.sl, delivery?.progress.entry?.prices.sl] : [];
  return {
    source,
    request: id,
    ...compact({
      owner: hasName(actorId) ? actorId : undefined,
      // A copier's tags only name its lanes.
      tag: source === 'copier' ? undefined : job?.instruction.tag,
      trigger: given?.triggerId ?? undefined,
      note: given?.note ?? undefined,
      instruction: delivery?.instructionId,
      stop: stops.find(Boolean),
      dealing: sent?.action === 'pending' ? undefined : dealingOf(request, delivery, given),
    }),
  };
}

function dealingOf(request: StoredRequest, delivery: Delivery | undefined, given?: StoredInstruction): Dealing {
  const { intent, symbol, sent, result, approval, createdAt, handedAt, settledAt } = request;
  const job = delivery && jobBehind(delivery, request);
  const signal = job && signalOf(job, symbol);
  // The terminal is asked for a price only if the caller names none.
  const ownPrice = 'price' in intent && intent.price ? intent.price : undefined;
  // An approved instruction counts as arriving when it was approved. A single order does not say when that was.
  const hasWaited = !delivery && approval !== null;
  // A trigger's entry counts as received when its condition was met, since its deadline runs from then.
  const arrivedMs = job?.signal && given?.triggerId ? given.createdAt.getTime() : job?.firing.receivedMs;
  return compact({
    signalMs: signal?.atMs,
    signalPrice: signal?.price ?? (hasWaited ? undefined : ownPrice),
    arrivedMs: hasWaited ? undefined : (arrivedMs ?? createdAt.getTime()),
    sentMs: handedAt?.getTime(),
    answeredMs: result?.kind === 'answer' ? settledAt?.getTime() : undefined,
    quote: !ownPrice && sent?.price ? sent.price : undefined,
  });
}
