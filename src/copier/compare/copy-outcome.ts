/** What became of one of the leader's trades on one follower. Pure. */
import type Big from 'big.js';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { fillPrice, filledLots } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { sum, weightedPrice } from '../../trading/grid.js';
import { gain } from '../../trading/levels.js';
import { opposite, sideOf, type Side } from '../../trading/vocabulary.js';
import { counted } from '../../wording/for-person.js';
import type { CopyEvent } from '../leader/copy-event.entity.js';
import type { CopyOutcome } from './copy-log.dto.js';
import { messageOf, traded } from './sentences.js';

export type Outcome = Omit<CopyOutcome, 'account' | 'name'>;

export const NO_FILL = {
  symbol: null,
  side: null,
  lots: null,
  price: null,
  sent_after_ms: null,
  delay_ms: null,
  slippage: null,
  slippage_pips: null,
};

interface Fill {
  symbol: string;
  /** Of the position that it opened or closed. */
  side: Side;
  closes: boolean;
  lots: number;
  /** 0 where it is not known. */
  price: number;
  sentMs?: number;
  filledMs?: number;
}

const directionOf = ({ side, closes }: Fill) => (closes ? opposite(side) : side);

/** `requests` are those of the delivery's that are still kept, oldest first. */
export function outcomeOf(
  event: Pick<CopyEvent, 'madeAt' | 'facts'>,
  delivery: Delivery,
  requests: readonly StoredRequest[],
  pipSize = delivery.progress.entry?.lane.pipSize,
): Outcome {
  const { state, reason, progress } = delivery;
  const all = fillsOf(delivery, requests);
  const message = deliveryInWords(delivery, requests);
  const outcome = { state, reason, message, ...NO_FILL, requests: progress.requests };
  const [first] = all;
  if (!first) return outcome;

  // An entry that was closed again, since its stop could not be set, has fills in both directions.
  const fills = all.filter((fill) => directionOf(fill) === directionOf(first));
  const last = fills.at(-1) ?? first;
  const priced = fills.filter(({ price }) => price > 0).map(({ lots, price }) => ({ volume: lots, price }));
  const price = priced.length > 0 ? weightedPrice(priced) : null;
  const slippage = price && event.facts.price ? gain(directionOf(first), event.facts.price, price).round(10) : null;
  const after = (ms?: number) => (ms === undefined ? null : Math.max(0, Math.round(ms - event.madeAt.getTime())));
  return {
    ...outcome,
    symbol: last.symbol,
    side: last.side,
    lots: sum(fills.map(({ lots }) => lots)),
    price,
    sent_after_ms: after(first.sentMs),
    delay_ms: after(last.filledMs),
    slippage: slippage && asNumber(slippage),
    slippage_pips: slippage && pipSize ? asNumber(slippage.div(pipSize).round(1)) : null,
  };
}

/** Big keeps the sign of a zero. */
const asNumber = (amount: Big) => (amount.eq(0) ? 0 : amount.toNumber());

function fillsOf(delivery: Delivery, requests: readonly StoredRequest[]): Fill[] {
  return requests.length > 0 ? requests.flatMap(fillOf) : rememberedFill(delivery);
}

function fillOf(request: StoredRequest): Fill | [] {
  const { intent, symbol, handedAt, settledAt } = request;
  const lots = filledLots(request);
  if (lots === 0 || (intent.kind !== 'place' && intent.kind !== 'close')) return [];
  const fill = { symbol, lots, price: fillPrice(request), sentMs: handedAt?.getTime(), filledMs: settledAt?.getTime() };
  if (intent.kind === 'close') return { ...fill, side: intent.side, closes: true };
  const [side, closes] = [sideOf(intent.type), intent.reduce_only === true];
  return { ...fill, side: closes ? opposite(side) : side, closes };
}

/** Requests are deleted sooner than the log. A delivery remembers the fill of its entry, though not of a close. */
function rememberedFill({ state, progress: { entry, closedLots } }: Delivery): Fill[] {
  if (state !== 'done' || !entry?.copy || Object.keys(closedLots).length > 0) return [];
  const { lane, side, copy, filledAt: price = 0, filledMs } = entry;
  return [{ symbol: lane.symbol, side, closes: false, lots: Math.abs(copy.orderLots), price, filledMs }];
}

export function deliveryInWords(delivery: Delivery, requests: readonly StoredRequest[]): string {
  const { state, job } = delivery;
  const message = messageOf(delivery);
  const deeds = fillsOf(delivery, requests).map(({ closes, side, lots, symbol, price }) => {
    const deed = closes ? `closed ${counted(lots, 'lot')} of ${symbol}` : traded(side, lots, symbol);
    return `It ${deed}${price > 0 ? ` at ${price}` : ''}.`;
  });
  const sentences = [...deeds, ...(message ? [message] : [])];
  if (sentences.length > 0) return sentences.join(' ');
  if (state !== 'done') return 'It is on its way.';
  return job.instruction.action === 'modify' ? 'Its levels were set.' : 'It was carried out.';
}
