import type { EventEmitter } from 'node:events';
import type { Request, RequestHandler, Response } from 'express';
import { Clock } from '../../clock/clock.js';
import { ApiError } from '../errors.js';
import type { Overload } from './overload.js';

const NEW_ORDER = /^\/v1\/accounts\/[^/?]+\/orders$/;
const BUSY = JSON.stringify(
  new ApiError(
    'engine_busy',
    'The gateway is overloaded, and has not looked at this order. Slow down, and repeat it with the same key.',
  ).body,
);

/**
 * Applies `Overload` at the HTTP server. Refusing an order in the ordinary way costs a third of sending it, so a flood
 * would use up the process on refusals, and exits would wait among them.
 */
export class OverloadMiddleware {
  /** The orders that count toward an overload. */
  private readonly counted = new OpenCalls((total) => this.overload.note('openOrders', total));
  /** Those of them whose credential has been checked. */
  private readonly authenticated = new OpenCalls();
  private readonly countedOnArrival = new WeakSet<Request>();
  private held?: (() => void)[];
  private acceptedThisTurn = false;

  constructor(
    private readonly overload: Overload,
    server: EventEmitter,
    private readonly hasCaller: (request: Request) => boolean,
  ) {
    server.on('connection', () => this.holdCalls());
  }

  /**
   * Reads nothing, not even the credential. An order is counted already if its sender has another under way, or a
   * whole burst would get past while its credential is looked up.
   */
  readonly onArrival: RequestHandler = (request, response, next) => {
    const sender = senderOf(request);
    if (sender && this.isFull(sender)) {
      refuse(response);
      return;
    }
    if (sender && this.authenticated.of(sender) > 0) {
      this.counted.addUntilClosed(sender, response);
      this.countedOnArrival.add(request);
    }
    if (this.held) this.held.push(next);
    else next();
  };

  /** Belongs after the credential and the body, so that a caller without a credential takes up no place. */
  readonly onceRead: RequestHandler = (request, response, next) => {
    const sender = senderOf(request);
    const isCounted = this.countedOnArrival.has(request);
    if (sender && !isCounted && this.isFull(sender)) {
      refuse(response);
      return;
    }
    if (sender && this.hasCaller(request)) {
      this.authenticated.addUntilClosed(sender, response);
      if (!isCounted) this.counted.addUntilClosed(sender, response);
    }
    next();
  };

  private isFull(sender: string): boolean {
    return this.counted.of(sender) >= this.overload.limits.waitingPerAccount;
  }

  /**
   * Node accepts one connection in each turn of its event loop, and a busy turn is long. A new caller with an exit
   * would wait in the kernel, unseen, for as long as the old ones keep the process busy. So while connections are
   * coming in, calls are held back, which makes the turns short. A lone connection loses no time.
   */
  private holdCalls(): void {
    this.acceptedThisTurn = true;
    if (this.held) return;
    const held = (this.held = [] as (() => void)[]);
    const untilMs = Clock.monotonicMs() + this.overload.limits.holdMs;
    const endTurn = () => {
      if (this.acceptedThisTurn && Clock.monotonicMs() < untilMs) {
        this.acceptedThisTurn = false;
        setImmediate(endTurn);
        return;
      }
      this.held = undefined;
      for (const next of held) next();
    };
    setImmediate(endTurn);
  }
}

/** How many calls each sender has open. */
class OpenCalls {
  private total = 0;
  private readonly bySender = new Map<string, number>();

  constructor(private readonly onTotal?: (total: number) => void) {}

  of(sender: string): number {
    return this.bySender.get(sender) ?? 0;
  }

  addUntilClosed(sender: string, response: Response): void {
    // A caller who has hung up already would never be counted out.
    if (response.closed) return;
    this.add(sender, 1);
    response.once('close', () => this.add(sender, -1));
  }

  private add(sender: string, change: 1 | -1): void {
    const open = this.of(sender) + change;
    if (open > 0) this.bySender.set(sender, open);
    else this.bySender.delete(sender);
    this.total += change;
    this.onTotal?.(this.total);
  }
}

/** A new order's account and credential, so that one caller cannot take up another's share. Undefined for other calls. */
function senderOf({ method, url, headers }: Request): string | undefined {
  return method === 'POST' && NEW_ORDER.test(url) ? url + (headers.authorization ?? headers.cookie ?? '') : undefined;
}

function refuse(response: Response): void {
  response.writeHead(503, { 'Content-Type': 'application/json', 'Retry-After': 1 }).end(BUSY);
}
