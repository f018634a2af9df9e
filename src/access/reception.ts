import { Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { ApiError } from '../platform/errors.js';
import type { Principal } from '../platform/principal.js';
import { ApiKeysService } from './api-keys.service.js';
import { RateLimits } from './rate-limits.js';

type Arrival = { overLimit?: ApiError } & ({ caller: Principal } | { failure: unknown });

/** The first look at an HTTP request, before its body is read: who sent it, and how much have they sent. */
@Injectable()
export class Reception {
  private readonly arrivals = new WeakMap<Request, Arrival>();

  constructor(
    private readonly keys: ApiKeysService,
    private readonly rateLimits: RateLimits,
  ) {}

  /** Refuses nothing: some routes need no credential, and some calls obey no limit. */
  async receive(request: Request, response: Response): Promise<void> {
    const secret = /^Bearer\s+(\S.*)$/i.exec(request.headers.authorization ?? '')?.[1];
    const identity = secret
      ? await this.keys.authenticate(secret).then(
          (caller) => ({ caller }),
          (failure: unknown) => ({ failure }),
        )
      : { failure: new ApiError('missing_api_key', 'Send an API key in the header "Authorization: Bearer fg_...".') };

    const use = await this.rateLimits.count(
      'caller' in identity ? identity.caller.id : `address ${request.ip ?? 'unknown'}`,
    );
    response.setHeader('X-RateLimit-Limit', use.limit);
    response.setHeader('X-RateLimit-Remaining', use.remaining);
    response.setHeader('X-RateLimit-Reset', use.resetsAtS);
    this.arrivals.set(request, { ...identity, overLimit: use.overLimit });
  }

  /** Throws unless the request came with a current credential. */
  callerOf(request: Request): { caller: Principal; overLimit?: ApiError } {
    const arrival = this.arrivals.get(request);
    if (!arrival) throw new Error('The request did not pass reception.');
    if ('caller' in arrival) return arrival;
    throw this.refusalOf(request);
  }

  /** Why the request has no caller. Undefined if it has one, or has not been received. */
  refusalOf(request: Request): unknown {
    const arrival = this.arrivals.get(request);
    if (!arrival || 'caller' in arrival) return undefined;
    return arrival.failure instanceof ApiError ? (arrival.overLimit ?? arrival.failure) : arrival.failure;
  }
}
