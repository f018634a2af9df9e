import { generate } from 'otplib';
import { describe, expect, it } from 'vitest';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { cookieOf, pageClient, PASSWORD, seedPerson } from '../support/people.mjs';

const stack = await useStack({ env: { TRUST_PROXY: 'loopback' } });
const visitor = pageClient(stack.url);
const owner = await seedPerson(stack);
const members = `/v1/workspaces/${stack.workspace}/members`;

let addresses = 0;
/** From an address of its own unless told, so that one test's failures do not throttle another. */
const signIn = (body, address = `192.0.2.${++addresses}`) =>
  visitor.post('/v1/session', { password: PASSWORD, ...body }).set('X-Forwarded-For', address);
const useLink = (url, body) =>
  visitor.post('/v1/links/use', { token: new URL(url).hash.slice(1), password: PASSWORD, ...body });
const invite = async (email, role = 'member', by = owner) =>
  (await bodyOf(by.post(`/v1/workspaces/${stack.workspace}/invitations`, { email, role }))).url;
const errorOf = async (request) => (await request).body.error;

describe('signing in', () => {
  it('sets a cookie that scripts and other sites cannot use, and that ends with the session', async () => {
    const answer = await signIn({ email: ` ${owner.email.toUpperCase()} ` });
    expect(answer.headers['set-cookie'][0]).toMatch(/Path=\/v1; HttpOnly; SameSite=Strict$/);
    const person = pageClient(stack.url, cookieOf(answer));
    expect(await bodyOf(person.get('/v1/me'))).toMatchObject({ email: owner.email });
    await bodyOf(person.delete('/v1/session'));
    expect(await errorOf(person.get('/v1/me'))).toBe('signed_out');
  });

  it('makes the cookie Secure behind TLS', async () => {
    const answer = await signIn({ email: owner.email }).set('X-Forwarded-Proto', 'https');
    expect(answer.headers['set-cookie'][0]).toContain('; Secure');
  });

  it('answers alike for a wrong password, a stranger, and a person without a password', async () => {
    const tries = [{ email: owner.email, password: 'wrong' }, { email: 'nobody@example.com' }, { email: stack.owner }];
    const answers = await Promise.all(tries.map(async (body) => (await signIn(body)).body));
    expect(answers).toEqual(Array(3).fill({ error: 'wrong_password', message: answers[0].message }));
  });

  it('is throttled after ten failures from one place, and the owner still gets in from another', async () => {
    const { email } = await seedPerson(stack);
    const guesses = await Promise.all(
      Array.from({ length: 14 }, () => errorOf(signIn({ email, password: 'wrong' }, '198.51.100.1'))),
    );
    expect(guesses.filter((error) => error === 'wrong_password')).toHaveLength(10);
    expect(await errorOf(signIn({ email }, '198.51.100.1'))).toBe('rate_limited');
    expect((await signIn({ email })).status).toBe(200);
  });

  it('takes a code once codes are on, and each code once', async () => {
    const person = await seedPerson(stack);
    const { email } = person;
    const { secret } = await bodyOf(person.post('/v1/me/totp', { password: PASSWORD }));
    await bodyOf(person.post('/v1/me/totp/on', { code: await generate({ secret }) }));
    expect(await errorOf(signIn({ email }))).toBe('code_required');

    const code = (await generate({ secret, epoch: Math.floor(Date.now() / 1000) + 30 })).replace(/^.../, '$& ');
    const answers = await Promise.all([signIn({ email, code }), signIn({ email, code })]);
    expect(answers.map(({ body }) => body.error).sort()).toEqual(['wrong_code', undefined]);
    expect(JSON.stringify(await stack.sql('SELECT * FROM users')) + stack.logs(1000)).not.toContain(secret);
  });
});

it('refuses a session that another page sends', async () => {
  const account = await stack.paperAccount();
  const path = `/v1/accounts/${account.id}/kill-switch`;
  expect(await errorOf(apiClient(stack.url).post(path).set('Cookie', owner.cookie))).toBe('forbidden_origin');
  expect(await errorOf(owner.post(path).set('Origin', 'http://127.0.0.1:1'))).toBe('forbidden_origin');
  expect(await errorOf(apiClient(stack.url).post('/v1/session', { email: owner.email, password: PASSWORD }))).toBe(
    'forbidden_origin',
  );
  expect(await bodyOf(account.get('/kill-switch'))).toMatchObject({ engaged: false });
});

describe('an invitation', () => {
  it('works once, with its role, and stores the password as Argon2id', async () => {
    const url = await invite('new@example.com', 'admin');
    expect(await errorOf(useLink(url, { password: 'short' }))).toBe('invalid_request');
    const person = pageClient(stack.url, cookieOf(await useLink(url)));
    expect((await bodyOf(person.get('/v1/me'))).workspaces).toMatchObject([{ id: stack.workspace, role: 'admin' }]);
    expect(await errorOf(useLink(url))).toBe('no_such_link');
    const [{ password_hash }] = await stack.sql("SELECT password_hash FROM users WHERE email = 'new@example.com'");
    expect(password_hash).toMatch(/^\$argon2id\$/);
  });

  it('does not let the inviter become a person who exists', async () => {
    const other = await seedPerson(stack, { workspace: (await stack.newWorkspace()).id });
    const url = await invite(other.email);
    expect(await errorOf(useLink(url, { password: 'chosen by the inviter' }))).toBe('wrong_password');
    await bodyOf(useLink(url));
    expect((await bodyOf(other.get('/v1/me'))).workspaces).toHaveLength(2);
  });

  it("gives no more than its maker's role, and dies with it", async () => {
    const admin = await seedPerson(stack, { role: 'admin' });
    await expect(invite('boss@example.com', 'owner', admin)).rejects.toThrow('owner_required');
    const url = await invite('friend@example.com', 'admin', admin);
    await bodyOf(owner.put(`${members}/${admin.email}`, { role: 'member' }));
    expect(await errorOf(useLink(url))).toBe('no_such_link');
    expect(await errorOf(admin.get(members))).toBe('missing_scope');
  });
});

it('ends the other sessions when the password changes', async () => {
  const person = await seedPerson(stack);
  const elsewhere = pageClient(stack.url, cookieOf(await signIn({ email: person.email })));
  await bodyOf(person.put('/v1/me/password', { password: PASSWORD, new_password: 'another long password' }));
  expect([await errorOf(elsewhere.get('/v1/me')), await errorOf(person.get('/v1/me'))]).toEqual([
    'signed_out',
    undefined,
  ]);
});

it('resets a password from the command line', async () => {
  const person = await seedPerson(stack);
  const [url] = /http\S+/.exec((await stack.cli('users', 'reset-password', person.email)).stdout);
  expect(await errorOf(person.get('/v1/me'))).toBe('signed_out');
  expect(await errorOf(signIn({ email: person.email }))).toBe('wrong_password');
  await bodyOf(useLink(url, { password: 'another long password' }));
  await bodyOf(signIn({ email: person.email, password: 'another long password' }));
});
