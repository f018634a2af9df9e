import type { Request, RequestHandler, Response } from 'express';
import { MAX_WAITING_IN_OVERLOAD, OVERLOADED_AT } from '../../orders/sending/admission.js';
import { ApiError } from '../../platform/errors.js';

const NEW_ORDER = /^\/v1\/accounts\/[^/?]+\/orders$/;

/**
 * The first line against an overload. Refusing an order in the ordinary way costs a third of sending it, so a flood would
 * use up the process on refusals, and exits would wait among them.
 *
 * `onArrival` reads nothing, not even the credential. `onceRead` belongs after the credential and the body, and only it
 * counts an order as under way, so that neither a stranger nor a body that never ends takes up a place.
 */
export function shedEntries(
  hasCaller: (request: Request) => boolean,
): Record<'onArrival' | 'onceRead', RequestHandler> {
  const underWay = new Map<string, number>();
  let total = 0;
  const count = (line: string, change: 1 | -1) => {
    const now = (underWay.get(line) ?? 0) + change;
    total += change;
    if (now > 0) underWay.set(line, now);
    else underWay.delete(line);
  };
  const isFull = (line: string) => total >= OVERLOADED_AT && (underWay.get(line) ?? 0) >= MAX_WAITING_IN_OVERLOAD;

  return {
    onArrival(request, response, next) {
      const line = lineOf(request);
      if (line && isFull(line)) refuse(response);
      else next();
    },
    onceRead(request, response, next) {
      const line = lineOf(request);
      if (line && isFull(line)) {
        refuse(response);
        return;
      }
      // A caller who has hung up already would never be counted out.
      if (line && hasCaller(request) && !response.closed) {
        count(line, 1);
        response.once('close', () => count(line, -1));
      }
      next();
    },
  };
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
