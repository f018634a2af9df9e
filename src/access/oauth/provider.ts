/** How `oidc-provider` is set up to be an OAuth 2.1 server for MCP clients. */
import { createPrivateKey, hkdfSync } from 'node:crypto';
import { errors, Provider } from 'oidc-provider';
import { baseUrl, Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { fetchPublic } from '../../platform/outbound.js';
import { Secrets } from '../../platform/secrets.js';
import { resourceOf } from './resource.js';
import { Store } from './store.js';

const DAY_S = 86_400;
/** What turns 32 bytes into an Ed25519 key in PKCS #8. */
const ED25519_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function createProvider(config: Config, scopes: string[], db: Database, secrets: Secrets): Provider {
  const resource = resourceOf(config);
  // Derived, so that all nodes agree with nothing stored.
  const derive = (use: string) => Buffer.from(hkdfSync('sha256', config.SECRET_KEY, '', `fillgate oauth ${use}`, 32));
  const signingKey = createPrivateKey({
    key: Buffer.concat([ED25519_PREFIX, derive('id tokens')]),
    format: 'der',
    type: 'pkcs8',
  });

  const provider = new Provider(baseUrl(config), {
    adapter: (model) => new Store(model, db, secrets),
    jwks: { keys: [signingKey.export({ format: 'jwk' })] },
    // The short one ties a consent to the browser in which the app began, and must reach the consent's routes.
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
      grant_types: ['authorization_code', 'refresh_token'],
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
    async fetch(url, init) {
      const answer = await fetchPublic(
        new Request(url).url,
        { headers: { accept: 'application/json' }, signal: init?.signal },
        config.ALLOW_PRIVATE_ADDRESSES,
      );
      return new Response(await answer.arrayBuffer(), { status: answer.status, headers: [...answer.headers] });
    },
    renderError(context, { error, error_description }) {
      context.type = 'text/plain';
      context.body = `The app could not be connected: ${error_description ?? error} (${error}).\nGo back to it and try again.`;
    },
  });
  provider.proxy = true;
  return provider;
}
