/** How `oidc-provider` is set up to be an OAuth 2.1 server for MCP clients. */
import { createPrivateKey, hkdfSync } from 'node:crypto';
import { errors, Provider, type OIDCContext } from 'oidc-provider';
import { baseUrl, Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { Secrets } from '../../platform/secrets.js';
import type { Revocations } from '../revocations.js';
import { ClientDocuments } from './client-documents.js';
import { dropUnusedMetadata, GRANT_TYPES } from './client-metadata.js';
import { RefreshTokens } from './refresh-tokens.js';
import { corrections, type OAuthParams } from './request-params.js';
import { resourceOf } from './resource.js';
import { OAuthAdapter } from './oauth-adapter.js';

const DAY_S = 86_400;
/** What turns 32 bytes into an Ed25519 key in PKCS #8. */
const ED25519_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

interface Services {
  db: Database;
  secrets: Secrets;
  documents: ClientDocuments;
  refreshTokens: RefreshTokens;
  revocations: Revocations;
}

export function createProvider(config: Config, scopes: string[], services: Services): Provider {
  const { db, secrets, documents, refreshTokens, revocations } = services;
  const resource = resourceOf(config);
  // Derived, so that all nodes agree with nothing stored.
  const derive = (use: string) => Buffer.from(hkdfSync('sha256', config.SECRET_KEY, '', `fillgate oauth ${use}`, 32));
  const signingKey = createPrivateKey({
    key: Buffer.concat([ED25519_PREFIX, derive('id tokens')]),
    format: 'der',
    type: 'pkcs8',
  });

  const provider = new Provider(baseUrl(config), {
    adapter: (model) => new OAuthAdapter(model, db, secrets, refreshTokens, revocations),
    jwks: { keys: [signingKey.export({ format: 'jwk' })] },
    // The short-lived cookie ties a consent to the browser in which the app began, and must reach the consent's routes.
    cookies: { keys: [derive('cookies')], short: { path: '/v1/consents' } },
    routes: {
      authorization: '/oauth/authorize',
      token: '/oauth/token',
      registration: '/oauth/register',
      revocation: '/oauth/revoke',
      jwks: '/oauth/jwks',
    },
    interactions: { url: (_context, { uid }) => `/app/consent/${uid}` },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    scopes: ['openid', 'offline_access', ...scopes],
    responseTypes: ['code'],
    pkce: { required: () => true },
    // Editors redirect to a loopback port or to a scheme of their own, which only a native client may.
    clientDefaults: {
      application_type: 'native',
      id_token_signed_response_alg: 'EdDSA',
      grant_types: GRANT_TYPES,
    },
    // The validator runs once for each of `properties`, and before the provider's own checks.
    extraClientMetadata: {
      properties: ['scope'],
      validator: (_context, _key, _value, metadata) => dropUnusedMetadata(metadata),
    },
    clientAuthMethods: ['none', 'client_secret_post', 'client_secret_basic'],
    clientBasedCORS: () => false,
    issueRefreshToken: (_context, client) => client.grantTypeAllowed('refresh_token'),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ttl: {
      AccessToken: 3600,
      IdToken: 3600,
      AuthorizationCode: 60,
      Interaction: 1800,
      Session: 60,
      RefreshToken: 90 * DAY_S,
      Grant: 3650 * DAY_S,
    },
    features: {
      devInteractions: { enabled: false },
      dPoP: { enabled: false },
      pushedAuthorizationRequests: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      userinfo: { enabled: false },
      registration: { enabled: true, issueRegistrationAccessToken: false },
      revocation: { enabled: true, allowedPolicy: (_context, client, token) => token.clientId === client.clientId },
      clientIdMetadataDocument: { enabled: true, ack: 'draft-03' },
      resourceIndicators: {
        defaultResource: () => resource,
        useGrantedResource: () => true,
        getResourceServerInfo(_context, asked) {
          if (asked !== resource) throw new errors.InvalidTarget(`resource must be ${resource}`);
          return { scope: scopes.join(' '), audience: resource, accessTokenFormat: 'opaque' };
        },
      },
    },
    // With the features above, it fetches nothing but metadata documents.
    async fetch(url, init) {
      const document = await documents.find(url instanceof Request ? url.url : String(url), init?.signal);
      return document ? Response.json(document) : new Response(null, { status: 502 });
    },
    renderError(context, { error, error_description }) {
      context.type = 'text/plain';
      context.body = `The app could not be connected: ${error_description ?? error} (${error}).\nGo back to it and try again.`;
    },
  });
  provider.proxy = true;
  correctParams(provider, (route, params) => corrections(route, params, config, scopes));
  return provider;
}

/** The provider reads a request itself, and has no hook between that and its checks. So this steps in as it notes the result. */
function correctParams(provider: Provider, correct: (route: string, params: OAuthParams) => OAuthParams): void {
  Object.defineProperty(provider.OIDCContext.prototype, 'params', {
    set(this: OIDCContext, params: OAuthParams) {
      const value = Object.assign(params, correct(this.route, params));
      Object.defineProperty(this, 'params', { value, writable: true });
    },
  });
}
