import { Inject, Injectable } from '@nestjs/common';
import type { Request, RequestHandler, Response } from 'express';
import type { Provider } from 'oidc-provider';
import { Endpoints } from '../../platform/api/endpoints.js';
import { baseUrl, Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { Log } from '../../platform/log.js';
import { RedisConnections } from '../../platform/redis.js';
import { Secrets } from '../../platform/secrets.js';
import { AttemptLimit } from '../../platform/attempt-limit.js';
import { RateLimits } from '../rate-limits.js';
import { Revocations } from '../revocations.js';
import { ClientDocuments } from './client-documents.js';
import { RefreshTokens } from './refresh-tokens.js';
import { resourceDescribedAt } from './resource.js';

const PROVIDER_PATHS = /^\/(oauth\/|\.well-known\/(oauth-authorization-server|openid-configuration)$)/;
const HOUR_S = 3600;

/** The authorization server's routes. */
@Injectable()
export class OAuthServer {
  private loading?: Promise<Provider>;
  /** For the two paths on which anyone can make us store a row. They are generous: a chat app's users share its addresses. */
  private readonly tries: Record<string, AttemptLimit | undefined>;

  constructor(
    private readonly db: Database,
    private readonly secrets: Secrets,
    private readonly documents: ClientDocuments,
    private readonly refreshTokens: RefreshTokens,
    private readonly endpoints: Endpoints,
    private readonly rateLimits: RateLimits,
    private readonly revocations: Revocations,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
    redis: RedisConnections,
  ) {
    this.tries = {
      '/oauth/register': new AttemptLimit(redis, 'oauth:register', 100, HOUR_S, 'registrations'),
      '/oauth/authorize': new AttemptLimit(redis, 'oauth:authorize', 300, HOUR_S, 'sign-ins'),
    };
  }

  get scopes(): string[] {
    return this.endpoints.scopes().ordinary;
  }

  /** Loaded by the first app that signs in. A token is checked without it. */
  provider(): Promise<Provider> {
    const { db, secrets, documents, refreshTokens, revocations } = this;
    return (this.loading ??= import('./provider.js').then(({ createProvider }) =>
      createProvider(this.config, this.scopes, { db, secrets, documents, refreshTokens, revocations }).on(
        'server_error',
        (_context, err) => this.log.error({ err }, 'An OAuth call failed'),
      ),
    ));
  }

  /** It must come before any body parser. */
  readonly handler: RequestHandler = async (request, response, next) => {
    const resource = resourceDescribedAt(this.config, request.path);
    if (resource) {
      response.json({
        resource,
        resource_name: 'Fillgate',
        authorization_servers: [baseUrl(this.config)],
        scopes_supported: this.scopes,
        bearer_methods_supported: ['header'],
      });
    } else if (PROVIDER_PATHS.test(request.path)) await this.serve(request, response);
    else next();
  };

  private async serve(request: Request, response: Response): Promise<void> {
    const address = request.ip ?? 'unknown';
    const { overLimit } = await this.rateLimits.count(`oauth ${address}`);
    if (overLimit) throw overLimit;
    // The provider's router minds neither letter case nor a last slash.
    const path = request.path.toLowerCase().replace(/\/$/, '');
    await this.tries[path]?.take(address);

    // The provider builds its URLs from these. They come from our settings, whatever a proxy or a caller says.
    const { host, protocol } = new URL(baseUrl(this.config));
    Object.assign(request.headers, { 'x-forwarded-host': host, 'x-forwarded-proto': protocol.slice(0, -1) });
    // An app that opens the sign-in as a pop-up must be able to hear from it.
    response.removeHeader('Cross-Origin-Opener-Policy');
    await (await this.provider()).callback()(request, response);
  }
}
