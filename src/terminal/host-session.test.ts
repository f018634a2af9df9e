import { expect, it, onTestFinished } from 'vitest';
import { ACCOUNT, trading } from '../../test/host/harness.js';
import { HostSession } from './host-session.js';

it('forgets an account once any gateway has released it, as a new session would', async () => {
  const other = await trading();
  const session = await HostSession.open(other.host.pairing, () => {});
  onTestFinished(() => session.close());
  expect(session.stateOf(ACCOUNT)).toMatchObject({ status: 'connected' });

  await other.call('release', { generation: 2 });
  await session.ping();
  expect(session.accountStates).toEqual([]);
});
