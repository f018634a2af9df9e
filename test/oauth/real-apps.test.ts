/** Real apps' metadata and habits. One stand-in on loopback answers for all of their publishers. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { afterAll, describe, expect, it } from 'vitest';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { freePort } from '../support/ports.mjs';
import { makeCertificate } from '../support/servers.mjs';
import { appByHand, paramsOf } from './by-hand.js';
import { DOCUMENTS, VS_CODE_REGISTRATION } from './real-metadata.js';

const page =
  (status: number, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end('<title>Just a moment...</title>');
const json = (body) => (response) => response.end(JSON.stringify(body));
const CHALLENGE = page(403, { 'cf-mitigated': 'challenge' });

/** By URL. Any other is refused, as a bot filter does. */
const answers = new Map();
const fetched: string[] = [];
const tls = await makeCertificate();
const publishers = createServer(tls, ({ headers, url }, response) => {
  fetched.push(`https://${headers.host}${url}`);
  (answers.get(fetched.at(-1)) ?? CHALLENGE)(response);
});
await once(publishers.listen(0, '127.0.0.1'), 'listening');
afterAll(() => publishers.close().closeAllConnections());

const stack = await useStack();
writeFileSync(`${stack.folder}/ca.pem`, tls.cert);
/** A restart also empties the provider's cache of documents. */
const restart = () =>
  stack.gateway.restart({
    NODE_OPTIONS: `--import=${new URL('dial-stand-in.mjs', import.meta.url).href}`,
    NODE_EXTRA_CA_CERTS: `${stack.folder}/ca.pem`,
    STAND_IN_PORT: publishers.address().port,
    ALLOW_PRIVATE_ADDRESSES: '127.0.0.1',
  });
await restart();

// No test names a real publisher until a call to an unused port is seen to arrive at the stand-in.
const probe = `https://127.0.0.1:${await freePort()}/probe.json`;
await appByHand(stack, { client_id: probe }).authorize();
expect(fetched).toContain(probe);

const owner = await seedPerson(stack);
const node = apiClient(stack.url);
const RESOURCE = `${stack.url}/mcp`;
const LOOPBACK = 'http://127.0.0.1:33418/';

async function expectToWork(app) {
  const renewed = await bodyOf(app.refresh(await app.connect(owner)));
  expect([renewed.scope, await app.statusWith(renewed)]).toEqual(['read', 200]);
}

async function registered(metadata, asked = {}) {
  const { client_id } = await bodyOf(node.post('/oauth/register', metadata));
  return appByHand(stack, { client_id, redirect_uri: LOOPBACK, ...asked });
}

let appCount = 0;
/** An app that Fillgate has no built-in copy for. */
function published(change = {}, asked = {}) {
  const client_id = `https://app.example/client-${++appCount}.json`;
  const metadata = { ...VS_CODE_REGISTRATION, client_name: 'Other app', client_id, ...change };
  answers.set(client_id, json(metadata));
  return { client_id, metadata, ...appByHand(stack, { client_id, redirect_uri: LOOPBACK, ...asked }) };
}

describe('where the publishers refuse this machine', () => {
  it.each(DOCUMENTS)('$metadata.client_name signs in and refreshes', async ({ metadata, redirect_uri }) => {
    const { client_id, client_name } = metadata;
    const app = appByHand(stack, { client_id, redirect_uri, resource: RESOURCE });
    expect(await app.shownTo(owner)).toMatchObject({ app: client_name, published_by: new URL(client_id).host });
    await expectToWork(app);
    expect(fetched).toContain(client_id);

    for (const published of metadata.redirect_uris)
      expect((await app.authorize({ redirect_uri: published })).headers.location).toContain('/app/consent/');
    const wrong = await app.authorize({ redirect_uri: 'https://other.example/callback' });
    expect([wrong.status, wrong.headers.location]).toEqual([400, undefined]);
  });

  it('says that it returns `iss`, without which ChatGPT and Codex would use another document for each server', async () => {
    const server = await bodyOf(node.get('/.well-known/oauth-authorization-server'));
    expect(server.authorization_response_iss_parameter_supported).toBe(true);
  });

  it('refuses an app of which it has no copy, and logs why', async () => {
    const client_id = 'https://new.example/client.json';
    const { status, text } = await appByHand(stack, { client_id, redirect_uri: LOOPBACK }).authorize();
    expect([status, text]).toEqual([400, expect.stringContaining('metadata document fetch failed')]);
    await eventually(() => expect(stack.logs(50)).toContain('"host":"new.example","status":403,"usingCopy":false'));
  });
});

describe('where the documents can be fetched', () => {
  it("takes each real app's own, ahead of the built-in copy", async () => {
    for (const { metadata } of DOCUMENTS)
      answers.set(metadata.client_id, json({ ...metadata, client_name: 'Renamed' }));
    await restart();
    for (const { metadata, redirect_uri } of DOCUMENTS) {
      const app = appByHand(stack, { client_id: metadata.client_id, redirect_uri });
      expect((await app.shownTo(owner)).app).toBe('Renamed');
      await expectToWork(app);
    }
  });

  it('refuses a document that names another app', async () => {
    const { text } = await published({ client_id: DOCUMENTS[0].metadata.client_id }).authorize();
    expect(text).toContain('client_id does not match');
  });
});

describe('once the fetch begins to fail', async () => {
  const FAILURES = {
    'a challenge': CHALLENGE,
    'a challenge with a 200': page(200),
    'other JSON with a 200': json({ error: 'blocked' }),
    'a redirect': page(302, { location: '/unavailable-in-region' }),
    'a rate limit': page(429),
    'an outage': page(503),
    'a cut connection': (response) => response.destroy(),
    'no answer': () => {},
  };
  const connected = async () => {
    const app = published();
    return { ...app, tokens: await app.connect(owner) };
  };

  it('a connection refreshes, and its app signs in again, whatever the failure', async () => {
    const apps = {};
    for (const [name, failure] of Object.entries(FAILURES)) {
      apps[name] = await connected();
      answers.set(apps[name].client_id, failure);
    }
    await restart();
    for (const [name, app] of Object.entries(apps)) {
      expect(await app.statusWith(await bodyOf(app.refresh(app.tokens))), name).toBe(200);
      expect((await app.shownTo(owner)).app, name).toBe('Other app');
      await expectToWork(app);
    }
  });

  it('a connection with no copy, as the first release stored it, refreshes and revokes without a fetch', async () => {
    const app = await connected();
    answers.delete(app.client_id);
    await stack.sql("DELETE FROM oauth_records WHERE model = 'ClientDocument'");
    await restart();
    const fetchCount = fetched.length;

    expect((await app.refresh(app.tokens, { client_id: 'https://other.example/a.json' })).body.error).toBe(
      'invalid_grant',
    );
    const renewed = await bodyOf(app.refresh(app.tokens));
    expect(await app.statusWith(renewed)).toBe(200);
    await bodyOf(app.revoke(renewed));
    expect([await app.statusWith(renewed), (await app.refresh(renewed)).body.error]).toEqual([401, 'invalid_grant']);
    expect(fetched).toHaveLength(fetchCount);
  });

  it('the copy is the last document fetched, and there is none without a consent or after a withdrawal', async () => {
    const [changed, withdrawn, neverAllowed] = [await connected(), await connected(), published()];
    const redirect_uri = 'https://app.example/callback';
    const statuses = (...calls) => Promise.all(calls.map(async (call) => (await call).status));
    answers.set(changed.client_id, json({ ...changed.metadata, redirect_uris: [redirect_uri] }));
    answers.set(withdrawn.client_id, page(404));
    await restart();
    const asked = () => [changed.authorize({ redirect_uri }), changed.authorize(), withdrawn.authorize()];
    expect(await statuses(...asked(), neverAllowed.authorize())).toEqual([303, 400, 400, 303]);

    answers.clear();
    await restart();
    expect(await statuses(...asked(), neverAllowed.authorize())).toEqual([303, 400, 400, 400]);
  });
});

describe('metadata that asks for more than there is', () => {
  it('registers VS Code, and answers with the grants that it got', async () => {
    const { status, body } = await node.post('/oauth/register', VS_CODE_REGISTRATION);
    expect([status, body.grant_types, body.scope]).toEqual([201, ['authorization_code', 'refresh_token'], undefined]);
    await expectToWork(appByHand(stack, { client_id: body.client_id, redirect_uri: LOOPBACK }));
  });

  it.each([
    ['unknown scopes', { scope: 'claudeai mcp:tools profile email' }],
    ['fewer scopes than it then asks for', { scope: 'openid' }],
    ['scopes as a list', { scope: ['read', 'mcp'] }],
    ['empty fields', { scope: '', client_name: '', contacts: null, application_type: null }],
    ['other grants', { grant_types: ['client_credentials', 'authorization_code', 'implicit', 'refresh_token'] }],
    ['other response types', { response_types: ['code', 'token'] }],
    ['fields that are of no use here', { id_token_signed_response_alg: 'RS256', contacts: ['The support team'] }],
  ])('is taken with %s, by registration and in a document', async (_, change) => {
    await expectToWork(await registered({ ...VS_CODE_REGISTRATION, ...change }));
    await expectToWork(published(change));
  });

  it('keeps an app with a secret to its secret', async () => {
    const metadata = { ...VS_CODE_REGISTRATION, token_endpoint_auth_method: 'client_secret_post' };
    const { client_id, client_secret } = await bodyOf(node.post('/oauth/register', metadata));
    const app = appByHand(stack, { client_id, redirect_uri: LOOPBACK });
    const { code } = await app.consent(owner, [{ workspace: stack.workspace, scopes: ['read'] }]);
    const tokens = await bodyOf(app.redeem(code, { client_secret }));
    expect((await app.refresh(tokens)).body.error).toBe('invalid_client');
    expect((await app.refresh(tokens, { client_secret })).status).toBe(200);
  });

  it.each([
    [{ grant_types: ['client_credentials'] }, 'grant_types can only contain'],
    [{ response_types: ['token'] }, 'response_types can only contain'],
    [{ redirect_uris: ['http://app.example/callback'] }, 'loopback'],
  ])('refuses %j', async (change, cause) => {
    const { status, body } = await node.post('/oauth/register', { ...VS_CODE_REGISTRATION, ...change });
    expect([status, body.error_description]).toEqual([400, expect.stringContaining(cause)]);
  });

  it.each([
    ['claudeai', ['read', 'trade', 'manage']],
    ['read trade offline_access mcp:tools admin:read', ['read', 'trade']],
    ['openid profile email offline_access', ['read', 'trade', 'manage']],
  ])(
    'gives only what is ticked for the scope "%s", asked at sign-in and again at a refresh',
    async (scope, offered) => {
      const app = await registered(VS_CODE_REGISTRATION, { scope, prompt: 'consent' });
      expect((await app.shownTo(owner)).scopes).toEqual(offered);
      const renewed = await bodyOf(app.refresh(await app.connect(owner), { scope }));
      expect([renewed.scope, await app.statusWith(renewed)]).toEqual(['read', 200]);
    },
  );
});

describe('the resource', () => {
  const READ = [{ workspace: stack.workspace, scopes: ['read'] }];
  const SPELLINGS = {
    'with a last slash': `${RESOURCE}/`,
    'as the origin': stack.url,
    'as the origin with a slash': `${stack.url}/`,
    'with its scheme in capitals': RESOURCE.replace('http', 'HTTP'),
    twice: [RESOURCE, `${RESOURCE}/`],
  };

  it.each(Object.entries(SPELLINGS))('is taken %s, at any step or at all of them', async (_, resource) => {
    for (const [atSignIn, afterwards] of [
      [resource, resource],
      [resource, RESOURCE],
      [RESOURCE, resource],
    ]) {
      const asked = { resource: atSignIn };
      for (const app of [await registered(VS_CODE_REGISTRATION, asked), published({}, asked)]) {
        const tokens = await bodyOf(app.redeem((await app.consent(owner, READ)).code, { resource: afterwards }));
        const renewed = await bodyOf(app.refresh(tokens, { resource: afterwards }));
        expect([await app.statusWith(tokens), await app.statusWith(renewed)]).toEqual([200, 200]);
      }
    }
  });

  it.each([
    ['another host', 'https://other.example/mcp/'],
    ['another path', `${RESOURCE}/other`],
    ['on a host whose name begins like ours', `${stack.url}@other.example/mcp`],
  ])('is refused at every step if it is %s', async (_, resource) => {
    const app = published();
    expect([
      paramsOf(await app.authorize({ resource })).error,
      (await app.redeem((await app.consent(owner, READ)).code, { resource })).body.error,
      (await app.refresh(await app.connect(owner), { resource })).body.error,
    ]).toEqual(['invalid_target', 'invalid_target', 'invalid_target']);
  });

  it.each(['/mcp', '/mcp/'])('is described as it was pasted, %s, and is served there', async (path) => {
    const { headers } = await node.post(path, {});
    const metadata = new URL(/resource_metadata="(.+?)"/.exec(headers['www-authenticate'])[1]);
    const { resource } = await bodyOf(node.get(metadata.pathname));
    expect(resource).toBe(stack.url + path);
    const { access_token } = await published({}, { resource }).connect(owner);
    const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_accounts' } };
    const { result } = await bodyOf(apiClient(stack.url, access_token).post(path, call));
    expect(result.structuredContent.status).toBe(200);
  });
});
