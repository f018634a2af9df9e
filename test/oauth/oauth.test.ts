/** Apps connect as real ones do: through a TLS proxy, and the real pages in Chromium. */
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import * as v2 from '@modelcontextprotocol/client';
import { Client as V1Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as V1Transport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, describe, expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { act, expectUsable, fill, follow, press, see, useBrowser } from '../dashboard/browser.js';
import { mcpCaller } from '../mcp/rpc.js';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { PASSWORD, seedConnection, seedPerson } from '../support/people.mjs';
import { freePort } from '../support/ports.mjs';
import { makeCertificate, startRecorder, startTlsProxy, trustingFetch } from '../support/servers.mjs';
import { appByHand, paramsOf } from './by-hand.js';

const tls = await makeCertificate();
const port = await freePort();
const PUBLIC_URL = `https://127.0.0.1:${port}`;
const RESOURCE = `${PUBLIC_URL}/mcp`;
const stack = await useStack({ env: { PUBLIC_URL } });
// The proxy leads to a second node, which may fetch from loopback. `stack.url` may not.
const NODE_EXTRA_CA_CERTS = `${stack.folder}/ca.pem`;
writeFileSync(NODE_EXTRA_CA_CERTS, tls.cert);
const [front] = await Promise.all([
  stack.addGateway('api', { NODE_EXTRA_CA_CERTS, ALLOW_PRIVATE_ADDRESSES: '127.0.0.1' }),
  stack.gateway.restart({ NODE_EXTRA_CA_CERTS }),
]);
await stack.ready();
const proxy = await startTlsProxy(port, tls, front.url);
const app = await startRecorder();
const REDIRECT = `${app.url}/callback`;
const METADATA = {
  client_name: 'Test chat',
  redirect_uris: [REDIRECT],
  token_endpoint_auth_method: 'none',
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
};
const publisher = await startRecorder({
  tls,
  answer: ({ url }) => [200, { ...METADATA, client_id: publisher.url + url }],
});
afterAll(() => [proxy, app, publisher].forEach((server) => server.stop()));

const fetch = trustingFetch(tls.cert);
const open = await useBrowser();
const owner = await seedPerson(stack);
const [account, other] = [await stack.paperAccount({ name: 'Allowed' }), await stack.paperAccount({ name: 'Other' })];

function authProvider(clientMetadataUrl?: string) {
  const kept = {};
  return {
    kept,
    clientMetadataUrl,
    redirectUrl: REDIRECT,
    clientMetadata: METADATA,
    clientInformation: () => kept.client,
    saveClientInformation: (client) => (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => (kept.discovery = discovery),
    redirectToAuthorization: (url) => (kept.url = String(url)),
  };
}

it.each([
  ['v1, which registers', V1Client, V1Transport, undefined, (back) => [back.get('code')]],
  [
    'v2, with a metadata document',
    v2.Client,
    v2.StreamableHTTPClientTransport,
    `${publisher.url}/client.json`,
    (back) => [back],
  ],
])(
  'the client %s goes from a 401 to a filled order and a refresh',
  async (_, Client, Transport, document, callback) => {
    const provider = authProvider(document);
    const transport = () => new Transport(new URL(RESOURCE), { authProvider: provider, fetch });
    const first = transport();
    await expect(new Client({ name: 'test', version: '1' }).connect(first)).rejects.toThrow(/unauthori[sz]ed/i);

    const page = await open(provider.kept.url);
    await fill(page, { 'E-mail address': owner.email, 'Your password': PASSWORD });
    await press(page, 'Sign in');
    await page.getByRole('heading', { name: 'Connect Test chat?' }).waitFor();
    await see(page, new URL(REDIRECT).host);
    await see(page, document ? `published by ${new URL(document).host}` : 'has named itself');
    await page.getByRole('switch', { name: 'Only some accounts' }).check();
    expect(
      await page.getByRole('checkbox', { checked: true }).evaluateAll((boxes) => boxes.map(({ value }) => value)),
    ).toEqual(['read']);
    await page.getByLabel(/^Trade/).check();
    await fill(page, { 'Allowed (paper)': true, 'Lots per order': '0,5' });
    if (document) await page.getByLabel(/^Single orders/).check();
    if (!document) await expectUsable(page, 'consent');
    await press(page, 'Allow');
    await page.waitForURL(`${REDIRECT}?*`);
    const back = new URL(page.url()).searchParams;
    expect(back.get('iss')).toBe(PUBLIC_URL);
    await first.finishAuth(...callback(back));
    expect(provider.kept.tokens.scope).toBe('read trade');

    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transport());
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    const listed = (await client.listTools()).tools.map(({ name }) => name);
    expect([listed.includes('place_order'), listed.includes('list_hooks')]).toEqual([true, !document]);
    const order = { ...BUY, account: account.id, idempotency_key: randomBytes(4).toString('hex') };
    expect((await call('place_order', order)).body).toMatchObject({
      state: 'completed',
      actor: { kind: 'connection' },
    });
    expect((await call('place_order', { ...order, account: other.id })).status).toBe(404);
    expect((await call('place_order', { ...order, volume: 1, idempotency_key: 'large' })).body.error).toBe(
      'limit_exceeded',
    );

    const before = provider.kept.tokens;
    await stack.sql("UPDATE oauth_records SET expires_at = '2000-01-01' WHERE model = 'AccessToken'");
    expect((await call('list_accounts', {})).body).toMatchObject([{ name: 'Allowed' }]);
    expect(provider.kept.tokens.refresh_token).not.toBe(before.refresh_token);
    const rest = apiClient(stack.url, provider.kept.tokens.access_token);
    expect((await rest.get('/v1/accounts')).status).toBe(200);
    const written = JSON.stringify(await stack.sql('SELECT * FROM oauth_records')) + stack.logs(2000);
    for (const secret of [provider.kept.tokens.access_token, before.refresh_token, back.get('code')])
      expect(written).not.toContain(secret);
    await client.close();

    await page.goto(`${PUBLIC_URL}/app/settings`);
    await follow(page, 'Test chat');
    await see(page, 'buy 0.1 EURUSD');
    await page.goBack();
    await act(page.getByRole('row', { name: 'Test chat' }), 'Revoke');
    await see(page, 'None yet');
    expect((await rest.get('/v1/accounts')).status).toBe(401);
    await page.close();
  },
);

describe('by hand', async () => {
  const node = apiClient(stack.url);
  const { client_id } = await bodyOf(node.post('/oauth/register', METADATA));
  const { authorize, consent, redeem, connect } = appByHand(stack, {
    client_id,
    redirect_uri: REDIRECT,
    resource: RESOURCE,
  });
  const READ = [{ workspace: stack.workspace, scopes: ['read'] }];
  const statusWith = async ({ access_token }, url = stack.url) =>
    (await apiClient(url, access_token).get('/v1/identity')).status;

  it('tells where to sign in, whatever host is asked for', async () => {
    const { status, headers } = await node.post('/mcp', {});
    expect([status, headers['www-authenticate']]).toEqual([
      401,
      `Bearer resource_metadata="${PUBLIC_URL}/.well-known/oauth-protected-resource/mcp", scope="read trade manage"`,
    ]);
    expect(await bodyOf(node.get('/.well-known/oauth-protected-resource'))).toMatchObject({
      resource: RESOURCE,
      authorization_servers: [PUBLIC_URL],
    });
    expect(
      await bodyOf(node.get('/.well-known/oauth-authorization-server').set('X-Forwarded-Host', 'other.example.com')),
    ).toMatchObject({
      issuer: PUBLIC_URL,
      token_endpoint: `${PUBLIC_URL}/oauth/token`,
      code_challenge_methods_supported: ['S256'],
      client_id_metadata_document_supported: true,
    });
  });

  it('refuses a wrong redirect without going there, missing PKCE, and a wrong resource', async () => {
    const wrong = await authorize({ redirect_uri: 'https://other.example.com/callback' });
    expect([wrong.status, wrong.headers.location]).toEqual([400, undefined]);
    expect(paramsOf(await authorize({ code_challenge: undefined, code_challenge_method: undefined })).error).toBe(
      'invalid_request',
    );
    expect(paramsOf(await authorize({ resource: 'https://other.example.com/mcp' })).error).toBe('invalid_target');
    expect((await redeem((await consent(owner, READ)).code, { code_verifier: 'x'.repeat(43) })).body.error).toBe(
      'invalid_grant',
    );
  });

  it('refuses a token for another audience, and a refresh token as an access token', async () => {
    const { id, token: access_token } = await seedConnection(stack, owner);
    expect(await statusWith({ access_token })).toBe(200);
    await stack.sql('UPDATE oauth_records SET payload = ? WHERE grant_id = ?', [
      '{"aud":"https://other.example.com/mcp"}',
      id,
    ]);
    expect(await statusWith({ access_token })).toBe(401);
    expect(await statusWith({ access_token: (await connect(owner)).refresh_token })).toBe(401);
  });

  it('lets at most one of two uses of a code through', async () => {
    const { code } = await consent(owner, READ);
    const answers = await Promise.all([redeem(code), redeem(code, {}, front.url)]);
    expect(answers.map(({ body }) => body.error)).toContain('invalid_grant');
  });

  it('takes a consent only in the browser where the app began, and a decline as one', async () => {
    const path = (await authorize()).headers.location.replace('/app/consent/', '/v1/consents/');
    expect((await owner.post(path, { grants: READ })).body.error).toBe('no_such_link');
    expect((await consent(owner, [])).error).toBe('access_denied');
  });

  it("lets nobody grant more than their role, or another's workspace", async () => {
    const member = await seedPerson(stack, { role: 'member' });
    expect((await consent(member, [{ workspace: stack.workspace, scopes: ['read', 'trade'] }])).message).toContain(
      'only a member',
    );
    expect((await consent(member, [{ workspace: (await stack.newWorkspace()).id, scopes: ['read'] }])).error).toBe(
      'invalid_request',
    );
    expect((await consent(owner, [{ workspace: stack.workspace, scopes: ['admin:read'] }])).error).toBe(
      'invalid_request',
    );
  });

  it("spans workspaces, and follows the person's role from the next call on every node", async () => {
    const second = await stack.newWorkspace();
    const theirs = await second.paperAccount();
    const admin = await seedPerson(stack, { role: 'admin' });
    await stack.sql("INSERT INTO memberships VALUES (?, ?, 'admin', NOW())", [second.id, admin.id]);
    const tokens = await connect(
      admin,
      [stack.workspace, second.id].map((workspace) => ({ workspace, scopes: ['read', 'trade'] })),
    );
    const mcp = mcpCaller(front.url, tokens.access_token);
    const check = async ({ id }) => (await mcp.call('check_order', { ...BUY, account: id })).status;
    const member = `/v1/workspaces/${stack.workspace}/members/${admin.email}`;

    expect([await check(account), await check(theirs)]).toEqual([200, 200]);
    await bodyOf(owner.put(member, { role: 'member' }));
    expect([await check(account), await check(theirs)]).toEqual([403, 200]);
    await bodyOf(owner.delete(member));
    await stack.sql("INSERT INTO memberships VALUES (?, ?, 'admin', NOW())", [stack.workspace, admin.id]);
    expect([await check(account), await check(theirs)]).toEqual([404, 200]);
  });

  it('fetches no metadata document from a private address unless that is allowed', async () => {
    const before = publisher.calls.length;
    const { status, text } = await authorize({ client_id: `${publisher.url}/private.json` });
    expect([status, publisher.calls.length]).toEqual([400, before]);
    expect(text).toContain('invalid_client');
  });

  it('keeps a registration only for a day unless it is used, and limits how many an address makes', async () => {
    const lives = await stack.sql(
      "SELECT DATEDIFF(expires_at, UTC_TIMESTAMP()) AS days FROM oauth_records WHERE model = 'Client'",
    );
    expect(lives.map(({ days }) => Number(days) > 300)).not.toContain(false);
    const answers = await Promise.all(Array.from({ length: 101 }, () => node.post('/oauth/register', METADATA)));
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([201, 429]));

    await stack.sql("UPDATE oauth_records SET expires_at = expires_at - INTERVAL 25 HOUR WHERE model = 'Client'");
    await stack.gateway.restart();
    await expect
      .poll(async () => (await stack.sql("SELECT id FROM oauth_records WHERE model = 'Client'")).length, {
        timeout: 30_000,
      })
      .toBe(lives.length);
  });
});
