import type { Request, RequestHandler, Response } from 'express';
import { MAX_WAITING_IN_OVERLOAD, OVERLOADED_AT } from '../../orders/sending/admission.js';
import { ApiError } from '../../platform/errors.js';

const NEW_ORDER = /^\/v1\/accounts\/[^/?]+\/orders$/;

/**
 * The first line against an overload. Refusing an order in the ordinary way costs a third of sending it, so a flood would
 * use up the process on refusals, and exits would wait among them. This one reads nothing, not even the credential.
 */
export function shedEntries(): RequestHandler {
  const underWay = new Map<string, number>();
  let total = 0;
  const count = (line: string, change: 1 | -1) => {
    const now = (underWay.get(line) ?? 0) + change;
    total += change;
    if (now > 0) underWay.set(line, now);
    else underWay.delete(line);
  };
  return ({ method, url, headers }: Request, response: Response, next) => {
    if (method !== 'POST' || !NEW_ORDER.test(url)) {
      next();
      return;
    }
    // By credential too, so that a stranger cannot take up an account's share.
    const line = url + (headers.authorization ?? headers.cookie ?? '');
    if (total >= OVERLOADED_AT && (underWay.get(line) ?? 0) >= MAX_WAITING_IN_OVERLOAD) {
      return void response.writeHead(503, { 'Content-Type': 'application/json', 'Retry-After': 1 }).end(BUSY);
    }
    count(line, 1);
    response.once('close', () => count(line, -1));
    next();
  };
}

const BUSY = JSON.stringify(
  new ApiError(
    'engine_busy',
    'The gateway is overloaded, and has not looked at this order. Slow down, and repeat it with the same key.',
  ).body,
);
