/** An app's side of OAuth, one HTTP call at a time. No redirect is followed. */
import { createHash, randomBytes } from 'node:crypto';
import { apiClient, bodyOf } from '../support/index.js';
import { pageClient } from '../support/people.mjs';

export const paramsOf = ({ headers }) => Object.fromEntries(new URL(headers.location, 'http://127.0.0.1').searchParams);

/** `asked` is what the app puts in its authorization request. */
export function appByHand(stack, asked) {
  const { client_id, redirect_uri } = asked;
  const node = apiClient(stack.url);
  const verifier = randomBytes(32).toString('base64url');
  const pkce = {
    code_challenge_method: 'S256',
    code_challenge: createHash('sha256').update(verifier).digest('base64url'),
  };
  const authorize = (change = {}) =>
    node.get('/oauth/authorize').query({ response_type: 'code', ...pkce, ...asked, ...change });
  const post = (path, form, url = stack.url) =>
    apiClient(url)
      .post(path)
      .type('form')
      .send({ client_id, ...form });

  /** Goes as far as the consent page. */
  async function begin(person) {
    const begun = await authorize();
    if (!begun.headers.location?.startsWith('/app/consent/')) throw new Error(`No consent page: ${begun.text}`);
    const cookies = begun.headers['set-cookie'].map((cookie) => cookie.split(';')[0]);
    const path = begun.headers.location.replace('/app/consent/', '/v1/consents/');
    return { cookies, path, page: pageClient(stack.url, [person.cookie, ...cookies].join('; ')) };
  }

  /** Resolves with what the app is sent back, or with the page's refusal. */
  async function consent(person, grants) {
    const { cookies, path, page } = await begin(person);
    const decision = await page.post(path, { grants });
    if (!decision.ok) return decision.body;
    return paramsOf(await node.get(new URL(decision.body.redirect).pathname).set('Cookie', cookies.join('; ')));
  }

  const redeem = (code, change = {}, url?) =>
    post(
      '/oauth/token',
      { grant_type: 'authorization_code', code, code_verifier: verifier, redirect_uri, ...change },
      url,
    );

  return {
    authorize,
    consent,
    redeem,
    async shownTo(person) {
      const { path, page } = await begin(person);
      return bodyOf(page.get(path));
    },
    connect: async (person, grants = [{ workspace: stack.workspace, scopes: ['read'] }]) =>
      bodyOf(redeem((await consent(person, grants)).code)),
    refresh: ({ refresh_token }, change = {}, url?) =>
      post('/oauth/token', { grant_type: 'refresh_token', refresh_token, ...change }, url),
    revoke: ({ refresh_token }) => post('/oauth/revoke', { token: refresh_token }),
    statusWith: async ({ access_token }) => (await apiClient(stack.url, access_token).get('/v1/identity')).status,
  };
}
