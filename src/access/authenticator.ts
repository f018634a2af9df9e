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
import { AnonymousCallThrottle, routeGroupOf, type RouteGroup } from './anonymous-calls.js';

const OPEN_ROUTE_GROUPS: readonly RouteGroup[] = ['metrics', 'pages', 'oauth'];

/** A credential as it was presented. */
export interface Credential {
  carrier: 'bearer' | 'cookie';
  secret: string;
}

interface IdentifiedCall {
  caller: Principal;
  overLimit?: ApiError;
  arrivedMs?: number;
}

type Identification = IdentifiedCall | { failure: unknown; overLimit?: ApiError };

/** Finds out who sent an HTTP request and counts it against their rate limit, before its body is read. */
@Injectable()
export class Authenticator implements OnModuleInit {
  private readonly identifications = new WeakMap<Request, Identification>();
  private readonly anonymousCalls = new AnonymousCallThrottle();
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
    let identity: Identification;
    try {
      identity = { arrivedMs, caller: await this.identify(this.credentialOf(request)) };
    } catch (failure) {
      identity = { failure };
    }
    const group = routeGroupOf(request.path);
    if (!('caller' in identity) && !OPEN_ROUTE_GROUPS.includes(group)) await this.throttleAnonymous(group);
    const use = await this.rateLimits.count(
      'caller' in identity ? identity.caller.id : `address ${group} ${request.ip ?? 'unknown'}`,
    );
    response.setHeader('X-RateLimit-Limit', use.limit);
    response.setHeader('X-RateLimit-Remaining', use.remaining);
    response.setHeader('X-RateLimit-Reset', use.resetsAtS);
    this.identifications.set(request, { ...identity, overLimit: use.overLimit });
  }

  /** Delays a call that has no valid credential, while there are many such. */
  throttleAnonymous(group: RouteGroup): Promise<void> {
    return this.anonymousCalls.wait(group);
  }

  /** Throttles the routes that are served before any credential is checked. `receive` throttles the others. */
  readonly throttleOpenRoutes: RequestHandler = (request, _response, next) => {
    const group = routeGroupOf(request.path);
    if (OPEN_ROUTE_GROUPS.includes(group)) void this.throttleAnonymous(group).then(() => next());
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
  callerOf(request: Request): IdentifiedCall {
    const identification = this.identifications.get(request);
    if (!identification) throw new Error('The request has not been authenticated.');
    if ('caller' in identification) return identification;
    throw this.refusalOf(request);
  }

  /** Someone on the dashboard's pages, whatever credential they may have. */
  visitorOf(request: Request): IdentifiedCall {
    this.refuseOtherPages(request);
    return this.anonymousCallerOf(request);
  }

  /** Anyone at all, known by their address. */
  anonymousCallerOf(request: Request): IdentifiedCall {
    const id = (request.ip ?? 'unknown').slice(0, 64);
    const caller = { kind: 'visitor', id, user: null, operator: false, grants: [] } as const;
    return { caller, overLimit: this.identifications.get(request)?.overLimit };
  }

  /** Why the request has no caller. Undefined if it has one, or has not been received. */
  refusalOf(request: Request): unknown {
    const identification = this.identifications.get(request);
    if (!identification || 'caller' in identification) return undefined;
    return identification.failure instanceof ApiError
      ? (identification.overLimit ?? identification.failure)
      : identification.failure;
  }

  private refuseOtherPages({ headers }: IncomingMessage): void {
    if (isFromOwnPage(headers, this.config.PUBLIC_URL)) return;
    throw new ApiError(
      'forbidden_origin',
      "A session works only from the dashboard's own pages, with an X-Requested-With header. Behind a proxy, set PUBLIC_URL.",
    );
  }
}
