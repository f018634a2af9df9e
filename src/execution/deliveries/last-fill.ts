/** How late a delivery's last market order was filled, and how far from its signal. Pure. */
import { fillPrice } from '../../orders/requests/outcome.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { compact } from '../../trading/compact.js';
import { roundMoney } from '../../trading/grid.js';
import { gain } from '../../trading/levels.js';
import { counted } from '../../wording/for-person.js';
import type { DeliveryJob } from '../instructions/job.js';
import { isComparable, signalOf } from '../instructions/signal.js';
import type { Lane } from '../lanes/ownership.js';
import type { Delivery } from './delivery.entity.js';
import type { LastFill } from './progress.js';

type Carrying = Pick<Delivery, 'job' | 'progress'>;

/** The job whose signal the request answers. A close of a position whose stop could not be set answers none. */
export function jobBehind({ job, progress }: Carrying, { intent }: StoredRequest): DeliveryJob | undefined {
  if (intent.kind === 'place') return progress.reopening ?? job;
  return intent.kind === 'close' && intent.identifier === progress.undoing ? undefined : job;
}

/** Undefined unless the request is a market order that was filled. */
export function lastFillOf(delivery: Carrying, request: StoredRequest, lanes: readonly Lane[]): LastFill | undefined {
  const { stage, sent, symbol, result, settledAt } = request;
  const job = jobBehind(delivery, request);
  if (!job || !SUCCEEDED.includes(stage) || sent?.action !== 'deal') return undefined;
  const [price, signalPrice] = [fillPrice(request), signalOf(job, symbol).price];
  const pipSize = [delivery.progress.entry?.lane, ...lanes].find((lane) => lane?.symbol === symbol)?.pipSize;
  const worseBy =
    signalPrice && pipSize && isComparable(signalPrice, price)
      ? gain(sent.type === 'buy' ? 'buy' : 'sell', signalPrice, price).div(pipSize)
      : undefined;
  return compact<LastFill>({
    kind: request.intent.kind === 'place' ? 'entry' : 'close',
    // An order that was found in the history was filled earlier than it was settled.
    afterMs:
      result?.kind === 'answer' && settledAt
        ? Math.max(0, settledAt.getTime() - delivery.job.firing.receivedMs)
        : undefined,
    price: price || undefined,
    signalPrice,
    slippagePips: worseBy && roundMoney(worseBy, 1),
  });
}

/** For an alert's log. Undefined if nothing was filled. */
export function describeExecution({ job, progress }: Carrying): string | undefined {
  const { lastFill, stepCount } = progress;
  if (!lastFill) return undefined;
  const { kind, afterMs, price, signalPrice, slippagePips } = lastFill;
  const late = describeLateness(signalOf(job, '').atMs, job.firing.receivedMs);
  const subject = kind === 'close' && stepCount > 1 ? 'Its last close' : `Its ${kind}`;
  const when = afterMs === undefined ? '' : ` ${duration(afterMs)} ${late ? 'later' : 'after the alert arrived'}`;
  const filled = `${subject} was filled${when}${price ? `, at ${price}` : ''}`;
  return [late, `${filled}${describeSlippage(signalPrice, slippagePips, price)}`].filter(Boolean).join(' ');
}

function describeLateness(signalMs: number | undefined, arrivedMs: number): string | undefined {
  if (signalMs === undefined || signalMs > arrivedMs) return undefined;
  // TradingView cuts off the milliseconds, so the alert fired up to a second later than it says.
  const bound = signalMs % 1000 === 0 ? 'up to ' : '';
  return `It arrived ${bound}${duration(arrivedMs - signalMs)} after its signal.`;
}

function describeSlippage(
  signalPrice: number | undefined,
  pips: number | undefined,
  price: number | undefined,
): string {
  if (!price) return '.';
  if (signalPrice === undefined) return '. There is no signal price to compare that with.';
  if (pips === undefined) return `, which cannot be compared with the signal's price, ${signalPrice}.`;
  if (pips === 0) return ", the signal's price.";
  return `, ${counted(Math.abs(pips), 'pip')} ${pips > 0 ? 'worse' : 'better'} than the signal's ${signalPrice}.`;
}

const duration = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${Math.round(ms / 100) / 10} s`);
