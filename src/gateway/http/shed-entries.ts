import type { Request, RequestHandler, Response } from 'express';
import { MAX_WAITING_IN_OVERLOAD, OVERLOADED_AT } from '../../orders/sending/admission.js';
import { ApiError } from '../../platform/errors.js';

const NEW_ORDER = /^\/v1\/accounts\/[^/?]+\/orders$/;

/**
 * The first line against an overload. Refusing an order in the ordinary way costs a third of sending it, so a flood would
 * use up the process on refusals, and exits would wait among them.
 *
 * `onArrival` reads nothing, not even the credential. `onceRead` belongs after the credential and the body, and counts
 * an order as under way, so that no stranger takes up a place. An order whose sender has another under way is counted
 * on arrival already, or a whole burst would get past while its credential is looked up.
 */
export function shedEntries(
  hasCaller: (request: Request) => boolean,
): Record<'onArrival' | 'onceRead', RequestHandler> & { isOverloaded: () => boolean } {
  const [counted, proved] = [new Tally(), new Tally()];
  const countedOnArrival = new WeakSet<Request>();
  const isOverloaded = () => counted.total >= OVERLOADED_AT;
  const isFull = (line: string) => isOverloaded() && counted.of(line) >= MAX_WAITING_IN_OVERLOAD;

  return {
    isOverloaded,
    onArrival(request, response, next) {
      const line = lineOf(request);
      if (line && isFull(line)) {
        refuse(response);
        return;
      }
      if (line && proved.of(line) > 0) {
        counted.addUntilClosed(line, response);
        countedOnArrival.add(request);
      }
      next();
    },
    onceRead(request, response, next) {
      const line = lineOf(request);
      const isCounted = countedOnArrival.has(request);
      if (line && !isCounted && isFull(line)) {
        refuse(response);
        return;
      }
      if (line && hasCaller(request)) {
        proved.addUntilClosed(line, response);
        if (!isCounted) counted.addUntilClosed(line, response);
      }
      next();
    },
  };
}

/** How many calls are open in each line, and in all. */
class Tally {
  total = 0;
  private readonly lines = new Map<string, number>();

  of(line: string): number {
    return this.lines.get(line) ?? 0;
  }

  addUntilClosed(line: string, response: Response): void {
    // A caller who has hung up already would never be counted out.
    if (response.closed) return;
    this.add(line, 1);
    response.once('close', () => this.add(line, -1));
  }

  private add(line: string, change: 1 | -1): void {
    const now = this.of(line) + change;
    this.total += change;
    if (now > 0) this.lines.set(line, now);
    else this.lines.delete(line);
  }
}

/** By credential too, so that one caller cannot take up another's share of an account. Undefined for other calls. */
function lineOf({ method, url, headers }: Request): string | undefined {
  return method === 'POST' && NEW_ORDER.test(url) ? url + (headers.authorization ?? headers.cookie ?? '') : undefined;
}

function refuse(response: Response): void {
  response.writeHead(503, { 'Content-Type': 'application/json', 'Retry-After': 1 }).end(BUSY);
}

const BUSY = JSON.stringify(
  new ApiError(
    'engine_busy',
    'The gateway is overloaded, and has not looked at this order. Slow down, and repeat it with the same key.',
  ).body,
);
