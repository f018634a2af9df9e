import { generate } from 'otplib';
import { describe, expect, it } from 'vitest';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { cookieOf, keyOf, pageClient, PASSWORD, seedConnection, seedPerson } from '../support/people.mjs';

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
const invited = async () =>
  (await bodyOf(owner.get(`/v1/workspaces/${stack.workspace}/invitations`))).map(({ email }) => email);
const resetLink = async (email) => (await stack.cli('users', 'reset-password', email, '--json')).json.url;
const purposeOf = async (url) =>
  (await bodyOf(visitor.post('/v1/links/read', { token: new URL(url).hash.slice(1) }))).purpose;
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
    expect(await invited()).not.toContain('friend@example.com');
    await bodyOf(owner.put(`${members}/${admin.email}`, { role: 'admin' }));
    expect(await errorOf(useLink(url))).toBe('no_such_link');
  });

  it('ends when its person is added otherwise, and does not let them back in once removed', async () => {
    const url = await invite('twice@example.com', 'admin');
    expect(await invited()).toContain('twice@example.com');
    await stack.cli('members', 'add', 'twice@example.com', '--workspace', stack.workspace);
    expect(await invited()).not.toContain('twice@example.com');
    await bodyOf(owner.delete(`${members}/twice@example.com`));
    expect(await invited()).not.toContain('twice@example.com');
    expect(await errorOf(useLink(url))).toBe('no_such_link');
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

describe("an operator's link", () => {
  it('is no first run after a reset, and leaves their address alone', async () => {
    const { email } = await seedPerson(stack, { operator: true });
    const url = await resetLink(email);
    expect(await purposeOf(url)).toBe('set_password');
    const person = pageClient(stack.url, cookieOf(await useLink(url, { email: 'typo@example.com' })));
    expect(await bodyOf(person.get('/v1/me'))).toMatchObject({ email });
  });

  it('is a first run only until the first owner has had a password', async () => {
    await stack.cli('members', 'add', 'owner@localhost', '--workspace', stack.workspace);
    await stack.cli('users', 'operator', 'owner@localhost');
    const first = await resetLink('owner@localhost');
    expect(await purposeOf(first)).toBe('first_run');
    await bodyOf(useLink(first));
    expect(await purposeOf(await resetLink('owner@localhost'))).toBe('set_password');
  });
});

it('lists a key and an app with their holder and what that role still allows', async () => {
  const holder = await seedPerson(stack, { role: 'admin' });
  const ids = [(await keyOf(holder)).id, (await seedConnection(stack, holder)).id];
  const listed = async () =>
    [
      ...(await bodyOf(owner.get('/v1/keys'))),
      ...(await bodyOf(owner.get(`/v1/workspaces/${stack.workspace}/connections`))),
    ].filter(({ id }) => ids.includes(id));
  const scopes = ['read', 'trade', 'manage'];
  expect(await listed()).toMatchObject([
    { holder: holder.email, status: 'active', scopes_now: scopes },
    { scopes_now: scopes },
  ]);
  await bodyOf(owner.put(`${members}/${holder.email}`, { role: 'member' }));
  expect(await listed()).toMatchObject(Array(2).fill({ scopes, scopes_now: ['read'] }));
  await bodyOf(owner.delete(`${members}/${holder.email}`));
  expect(await listed()).toMatchObject([{ holder: holder.email, status: 'revoked', scopes_now: [] }]);
});

describe('the audit log', () => {
  const signInsOf = async ({ id }, reader = owner, path = '/v1/audit') =>
    (await bodyOf(reader.get(`${path}?topic=sign_ins&limit=200`))).items
      .filter(({ subject }) => subject === id)
      .reverse();

  it("has a person's sign-ins, codes and passwords, in their workspace only, and after they have left", async () => {
    const person = await seedPerson(stack, { role: 'admin' });
    const { email } = person;
    await bodyOf(pageClient(stack.url, cookieOf(await signIn({ email }, '203.0.113.5'))).delete('/v1/session'));
    const { secret } = await bodyOf(person.post('/v1/me/totp', { password: PASSWORD }));
    await bodyOf(person.post('/v1/me/totp/on', { code: await generate({ secret }) }));
    await signIn({ email, code: await generate({ secret, epoch: 1 }) }, '203.0.113.6');
    await eventually(async () => expect(await signInsOf(person)).toHaveLength(4));
    await bodyOf(person.post('/v1/me/totp/off', { password: PASSWORD }));
    await bodyOf(person.put('/v1/me/password', { password: PASSWORD, new_password: 'another long password' }));
    await bodyOf(useLink(await resetLink(email)));
    await bodyOf(owner.delete(`${members}/${email}`));

    const entries = await signInsOf(person);
    expect(entries.map(({ summary }) => summary.replace(/^\S+ \(command line\)/, 'CLI'))).toEqual([
      `${email} signed in from 203.0.113.5.`,
      `${email} signed out.`,
      `${email} turned authenticator codes on.`,
      `Someone at 203.0.113.6 failed to sign in as ${email}.`,
      `${email} turned authenticator codes off.`,
      `${email} changed their password.`,
      `CLI reset the password of ${email}, and signed them out everywhere.`,
      `CLI made a link that sets the password of ${email}.`,
      `${email} set their password with a one-time link.`,
      `${email} signed in from 127.0.0.1.`,
    ]);
    expect(entries[3]).toMatchObject({ outcome: 'refused', note: 'The code was wrong.', subject_name: email });
    expect(await signInsOf(person, stack.api)).toEqual([]);
    expect(JSON.stringify(await bodyOf(stack.api.get('/v1/audit?limit=200')))).not.toContain('203.0.113.');
    const outsider = await seedPerson(stack, { workspace: (await stack.newWorkspace()).id, operator: true });
    expect(await signInsOf(person, outsider)).toEqual([]);
    expect(await signInsOf(person, outsider, '/v1/admin/audit')).toHaveLength(entries.length);
  });

  it('takes ten wrong passwords of a person in a day, and none for an address that nobody has', async () => {
    const person = await seedPerson(stack);
    await signIn({ email: 'hunter2@example.com' }, '203.0.113.99');
    for (let tries = 0; tries < 14; tries++) await signIn({ email: person.email, password: 'wrong' });
    await bodyOf(signIn({ email: person.email }));
    await eventually(async () => expect(await signInsOf(person)).toHaveLength(11));
    expect((await signInsOf(person)).flatMap(({ note }) => note ?? [])).toEqual([
      ...Array(9).fill('The password was wrong.'),
      'The password was wrong; more such failures go unrecorded for up to a day.',
    ]);
    expect(JSON.stringify(await stack.sql('SELECT * FROM audit_entries'))).not.toMatch(/hunter2|203\.0\.113\.99/);
  });
});
