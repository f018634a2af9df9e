/** People who call the API as the dashboard does: with a session's cookie. */
import { createHash, randomBytes } from 'node:crypto';
import { hash } from '@node-rs/argon2';
import supertest from 'supertest';
import { Clock } from '../../dist/clock/clock.js';
import { newId } from '../../dist/platform/ids.js';
import { bodyOf } from './client.mjs';

export const PASSWORD = 'correct horse battery';
let passwordHash;

/** Like `apiClient`. Without a cookie, it is a visitor. */
export function pageClient(url, cookie) {
  const headers = { 'X-Requested-With': 'test', Prefer: 'error-details', ...(cookie && { Cookie: cookie }) };
  const verb = (method) => (path, body) => supertest(url)[method](path).set(headers).send(body);
  return Object.fromEntries(['get', 'post', 'put', 'patch', 'delete'].map((method) => [method, verb(method)]));
}

export const cookieOf = ({ headers }) => headers['set-cookie'][0].split(';')[0];

/** Someone with a password and a session, written directly. */
export async function seedPerson(stack, { role = 'owner', workspace = stack.workspace, operator = false } = {}) {
  const [id, secret, now] = [newId('usr'), randomBytes(32).toString('hex'), Clock.now()];
  const email = `${role}-${randomBytes(4).toString('hex')}@example.com`;
  const insert = (table, row) => stack.sql(`INSERT INTO ${table} SET ?`, [row]);
  passwordHash ??= await hash(PASSWORD);
  await insert('users', {
    id,
    email,
    password_hash: passwordHash,
    operator_since: operator ? now : null,
    created_at: now,
  });
  await insert('memberships', { workspace_id: workspace, user_id: id, role, created_at: now });
  await insert('sessions', {
    id: newId('ses'),
    user_id: id,
    hash: createHash('sha256').update(secret).digest('hex'),
    expires_at: new Date(Clock.nowMs() + 3_600_000),
  });
  const cookie = `fillgate_session=${secret}`;
  return { id, email, cookie, ...pageClient(stack.url, cookie) };
}

/** An app's connection with a current access token, written directly. */
export async function seedConnection(
  stack,
  person,
  { scopes = ['read', 'trade', 'manage'], workspace = stack.workspace } = {},
) {
  const [id, token, user_id] = [newId('con'), randomBytes(32).toString('base64url'), person.id];
  const insert = (table, row) => stack.sql(`INSERT INTO ${table} SET ?`, [row]);
  await insert('connections', {
    id,
    user_id,
    app: 'Test app',
    redirect_host: 'app.example.com',
    created_at: Clock.now(),
  });
  await insert('connection_grants', {
    connection_id: id,
    workspace_id: workspace,
    user_id,
    scopes: JSON.stringify(scopes),
  });
  await insert('oauth_records', {
    id: createHash('sha256').update(`AccessToken ${token}`).digest('hex'),
    model: 'AccessToken',
    grant_id: id,
    payload: JSON.stringify({ aud: `${stack.env.PUBLIC_URL ?? stack.url}/mcp` }),
    expires_at: new Date(Clock.nowMs() + 3_600_000),
  });
  return { id, token };
}

/** An API key of this person's, as `{ id, key }`. */
export const keyOf = (person, fields = {}) =>
  bodyOf(person.post('/v1/keys', { name: 'Agent', scopes: ['read', 'trade', 'manage'], ...fields }));
