/** An order's origin, from the request that sent it and the instruction behind that. Pure. */
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import type { Deliverable } from '../../execution/instructions/instruction.js';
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
      dealing: sent?.action === 'pending' ? undefined : dealingOf(request, delivery),
    }),
  };
}

function dealingOf(request: StoredRequest, delivery: Delivery | undefined): Dealing {
  const { intent, sent, result, createdAt, handedAt, settledAt } = request;
  const job = delivery?.job;
  // The terminal is asked for a price only if the caller names none.
  const ownPrice = 'price' in intent && intent.price ? intent.price : undefined;
  return {
    arrivedMs: job?.firing.receivedMs ?? createdAt.getTime(),
    ...compact({
      signalMs: job?.firing.sentAtMs,
      signalPrice: (job && signalPriceOf(job.instruction, request)) ?? ownPrice,
      sentMs: handedAt?.getTime(),
      answeredMs: result?.kind === 'answer' ? settledAt?.getTime() : undefined,
      quote: !ownPrice && sent?.price ? sent.price : undefined,
    }),
  };
}

/** A copy's signal is its leader's fill. An instruction on all symbols has the price of only one chart. */
function signalPriceOf(instruction: Deliverable, { intent }: StoredRequest): number | undefined {
  if (instruction.action === 'copy') return intent.kind === 'place' ? instruction.fill?.price : undefined;
  return 'symbol' in instruction && instruction.symbol ? instruction.signalPrice : undefined;
}
