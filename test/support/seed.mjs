/** Rows that every stack needs, written directly: each run of the CLI costs two seconds. Its own tests cover it. */
import { createHash, randomBytes } from 'node:crypto';
import { Clock } from '../../dist/clock/clock.js';
import { newId } from '../../dist/platform/ids.js';
import { Secrets } from '../../dist/platform/secrets.js';
import { parsePairing } from '../../dist/protocol/pairing.js';

const insert = (stack, table, row) => stack.sql(`INSERT INTO ${table} SET ?`, [{ ...row, created_at: Clock.now() }]);

/** A workspace with an owner, and a key of that owner's with every scope. */
export async function seedWorkspace(stack, name) {
  const [workspace_id, user_id] = [newId('ws'), newId('usr')];
  const owner = `owner-${randomBytes(4).toString('hex')}@example.com`;
  const key = `fg_${randomBytes(32).toString('hex')}`;
  await insert(stack, 'workspaces', { id: workspace_id, name });
  await insert(stack, 'users', { id: user_id, email: owner });
  await insert(stack, 'memberships', { workspace_id, user_id, role: 'owner' });
  await insert(stack, 'api_keys', {
    id: newId('key'),
    workspace_id,
    user_id,
    name: 'test',
    ending: key.slice(-4),
    hash: createHash('sha256').update(key).digest('hex'),
    scopes: JSON.stringify(['read', 'trade', 'manage']),
  });
  return { id: workspace_id, owner, key };
}

export async function seedHost(stack, name, pairing) {
  const id = newId('host');
  const { url, secret, fingerprint } = parsePairing(pairing);
  await insert(stack, 'hosts', { id, name, url, fingerprint, sealed_secret: new Secrets(stack.env).seal(secret, id) });
}

/** Gives each stored host the address and the secret of a running one. */
export async function repointHosts(stack, pairing) {
  const { url, secret, fingerprint } = parsePairing(pairing);
  for (const { id } of await stack.sql('SELECT id FROM hosts')) {
    const sealed_secret = new Secrets(stack.env).seal(secret, id);
    await stack.sql('UPDATE hosts SET ? WHERE id = ?', [{ url, fingerprint, sealed_secret }, id]);
  }
}
