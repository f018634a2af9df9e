import type { IncomingMessage } from 'node:http';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { Request, RequestHandler, Response } from 'express';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { ApiError } from '../platform/errors.js';
import { Extensions, type MethodOf } from '../platform/extensions.js';
import type { Principal } from '../platform/principal.js';
import { ApiKeysService } from './api-keys.service.js';
import { AddsGrants, AuthenticatesBearer } from './extension-points.js';
import { isFromOwnPage, sessionSecretIn } from './people/session-cookie.js';
import { SessionsService } from './people/sessions.service.js';
import { RateLimits } from './rate-limits.js';
import { Pace, areaOf, type Area } from './strangers.js';

const NEVER_PROVED: readonly Area[] = ['metrics', 'pages', 'oauth'];

/** A credential as it was presented. */
export interface Credential {
  carrier: 'bearer' | 'cookie';
  secret: string;
}

export interface Sender {
  caller: Principal;
  overLimit?: ApiError;
  arrivedMs?: number;
}

type Arrival = Sender | { failure: unknown; overLimit?: ApiError };

/** The first look at an HTTP request, before its body is read: who sent it, and how much have they sent. */
@Injectable()
export class Authenticator implements OnModuleInit {
  private readonly arrivals = new WeakMap<Request, Arrival>();
  private readonly strangers = new Pace();
  private bearers: [RegExp, (secret: string) => Promise<Principal>][] = [];
  private grantors: MethodOf<typeof AddsGrants>[] = [];

  constructor(
    private readonly keys: ApiKeysService,
    private readonly sessions: SessionsService,
    private readonly rateLimits: RateLimits,
    private readonly extensions: Extensions,
    @Inject(Config) private readonly config: Config,
  ) {}

  onModuleInit(): void {
    this.bearers = this.extensions.all(AuthenticatesBearer).map(({ options, run }) => [options, run]);
    this.grantors = this.extensions.all(AddsGrants).map(({ run }) => run);
  }

  /** Refuses nothing: some routes need no credential, and some calls obey no limit. */
  async receive(request: Request, response: Response): Promise<void> {
    const arrivedMs = Clock.nowMs();
    let identity: Arrival;
    try {
      identity = { arrivedMs, caller: await this.identify(this.credentialOf(request)) };
    } catch (failure) {
      identity = { failure };
    }
    const area = areaOf(request.path);
    if (!('caller' in identity) && !NEVER_PROVED.includes(area)) await this.pace(area);
    const use = await this.rateLimits.count(
      'caller' in identity ? identity.caller.id : `address ${area} ${request.ip ?? 'unknown'}`,
    );
    response.setHeader('X-RateLimit-Limit', use.limit);
    response.setHeader('X-RateLimit-Remaining', use.remaining);
    response.setHeader('X-RateLimit-Reset', use.resetsAtS);
    this.arrivals.set(request, { ...identity, overLimit: use.overLimit });
  }

  /** Holds back a call that has proved no credential, while there are many such. */
  pace(area: Area): Promise<void> {
    return this.strangers.wait(area);
  }

  /** Paces the routes that are served before any credential is looked at. `receive` paces the others. */
  readonly paceOpenRoutes: RequestHandler = (request, _response, next) => {
    const area = areaOf(request.path);
    if (NEVER_PROVED.includes(area)) void this.pace(area).then(() => next());
    else next();
  };

  credentialOf(request: IncomingMessage): Credential {
    const bearer = /^Bearer\s+(\S.*)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (bearer) return { carrier: 'bearer', secret: bearer };
    const session = request.url?.startsWith('/v1/') && sessionSecretIn(request.headers);
    if (!session)
      throw new ApiError('missing_api_key', 'Send an API key in the header "Authorization: Bearer fg_...".');
    this.refuseOtherPages(request);
    return { carrier: 'cookie', secret: session };
  }

  async identify({ carrier, secret }: Credential): Promise<Principal> {
    const bearer = this.bearers.find(([form]) => form.test(secret))?.[1] ?? ((key) => this.keys.authenticate(key));
    const caller = await (carrier === 'cookie' ? this.sessions.authenticate(secret) : bearer(secret));
    if (this.grantors.length === 0) return caller;
    const more = await Promise.all(this.grantors.map((grantor) => grantor(caller)));
    return { ...caller, grants: [...caller.grants, ...more.flat()] };
  }

  /** Throws unless the request came with a current credential. */
  callerOf(request: Request): Sender {
    const arrival = this.arrivals.get(request);
    if (!arrival) throw new Error('The request has not been authenticated.');
    if ('caller' in arrival) return arrival;
    throw this.refusalOf(request);
  }

  /** Someone on the dashboard's pages, whatever credential they may have. */
  visitorOf(request: Request): Sender {
    this.refuseOtherPages(request);
    return this.strangerOf(request);
  }

  /** Anyone at all, known by their address. */
  strangerOf(request: Request): Sender {
    const id = (request.ip ?? 'unknown').slice(0, 64);
    const caller = { kind: 'visitor', id, user: null, operator: false, grants: [] } as const;
    return { caller, overLimit: this.arrivals.get(request)?.overLimit };
  }

  /** Why the request has no caller. Undefined if it has one, or has not been received. */
  refusalOf(request: Request): unknown {
    const arrival = this.arrivals.get(request);
    if (!arrival || 'caller' in arrival) return undefined;
    return arrival.failure instanceof ApiError ? (arrival.overLimit ?? arrival.failure) : arrival.failure;
  }

  private refuseOtherPages({ headers }: IncomingMessage): void {
    if (isFromOwnPage(headers, this.config.PUBLIC_URL)) return;
    throw new ApiError(
      'forbidden_origin',
      "A session works only from the dashboard's own pages, with an X-Requested-With header. Behind a proxy, set PUBLIC_URL.",
    );
  }
}
