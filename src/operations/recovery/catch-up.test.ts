import { expect, it } from 'vitest';
import { catchUp, lockAfterRestore } from './catch-up.js';

const [BEFORE, RESTORED, NOW] = [1, 2, 3].map((day) => new Date(2026, 2, day));
const ACCOUNT = { killEpoch: 2, killSince: null, killDeviation: null, heldSince: RESTORED, generation: 5 };
const HOST = { hostId: 'a', epoch: 2, lifted: true, generation: 5, running: true };

function after(account: object, ...memories: object[]) {
  const known = { ...ACCOUNT, hostId: 'a', desired: 'running', ...account };
  const heard = memories.map((memory) => ({ ...HOST, ...memory }));
  const once = { ...known, ...catchUp(known, heard, NOW) };
  expect({ ...once, ...catchUp(once, heard, NOW) }, 'a second import').toEqual(once);
  return once;
}

it.each([
  ['engaged since the backup', {}, { epoch: 3, lifted: false }, [3, NOW]],
  ['engaged and lifted since', {}, { epoch: 3 }, [3, null]],
  ['lifted since', { killSince: BEFORE }, {}, [2, null]],
  ['engaged all along', { killSince: BEFORE }, { lifted: false }, [2, BEFORE]],
  ['lifted before the backup, unheard by the host', {}, { lifted: false }, [2, null]],
  ['engaged before the backup, unheard by the host', { killSince: BEFORE }, { epoch: 1 }, [2, BEFORE]],
  ['engaged, on a host that lost its journal', { killSince: BEFORE }, { epoch: 0 }, [2, BEFORE]],
  ['engaged after the restore, while the host was away', { killSince: NOW }, { epoch: 4 }, [5, NOW]],
])('keeps a kill switch right that was %s', (_, account, host, [killEpoch, killSince]) => {
  expect(after(account, host)).toMatchObject({ killEpoch, killSince });
});

it.each([
  ['is in the backup, and may have been locked since', { killSince: BEFORE }, { lifted: false }, 'person'],
  [
    'was to lift itself, and may have been locked since',
    { killSince: BEFORE, killLock: 'until_reset' },
    { lifted: false },
    'person',
  ],
  ['only a journal knows of', {}, { epoch: 3, lifted: false }, 'person'],
  ['a loss limit has locked', { killSince: BEFORE, killLock: 'guard' }, { lifted: false }, undefined],
  ['was lifted since', { killSince: BEFORE, killLock: 'person' }, {}, undefined],
  ['was engaged after the restore', { killSince: NOW }, { lifted: false }, undefined],
])('locks or leaves a switch that %s', (_, account, host, lock) => {
  const known = { ...ACCOUNT, ...account };
  expect(lockAfterRestore(known, catchUp(known, [{ ...HOST, ...host }], NOW)).killLock).toBe(lock);
});

it('follows a stop or a move made since, and ignores a host that has restarted', () => {
  expect(after({}, { generation: 6, running: false })).toMatchObject({ generation: 6, desired: 'stopped' });
  expect(after({}, { generation: 6, running: false }, { hostId: 'b', generation: 9 })).toMatchObject({
    hostId: 'b',
    generation: 9,
    desired: 'running',
  });
  expect(after({}, { generation: 0, running: false })).toMatchObject({ generation: 5, desired: 'running' });
});
