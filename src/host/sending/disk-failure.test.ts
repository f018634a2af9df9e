import fs from 'node:fs';
import { expect, it } from 'vitest';
import { FILLED, closeOf, failure, openPosition, refused, spyOn, trading, until } from '../../../test/host/harness.js';

const { writeFileSync } = fs;
const fail = () => {
  throw Object.assign(new Error('EIO'), { code: 'EIO' });
};
const causes = async (gateway) => (await gateway.call('report')).state.causes;

it('refuses an entry whose sync failed, lets an exit out, and recovers with the key still free', async () => {
  const gateway = await trading();
  const position = await openPosition(gateway);
  spyOn(fs, 'fdatasync').mockImplementationOnce((_fd, done) => done(new Error('EIO')));
  spyOn(fs, 'statfsSync').mockImplementation(fail);
  const noRecovery = spyOn(fs, 'writeFileSync').mockImplementation((path, ...rest) =>
    String(path).endsWith('probe') ? fail() : writeFileSync(path, ...rest),
  );
  const frame = gateway.frame();

  expect(await gateway.call('send', frame)).toEqual(refused('journal_unwritable'));
  expect(await gateway.send(closeOf(position))).toMatchObject(FILLED);
  await gateway.call('fence', { epoch: 1, graceMs: 0 });
  expect(gateway.heard.findLast(({ method }) => method === 'state').params).toMatchObject({
    status: 'connected',
    causes: ['disk_failing'],
  });

  noRecovery.mockRestore();
  await until(async () => !(await causes(gateway)));
  expect(await gateway.inquire(frame)).toEqual(refused('journal_unwritable'));
  expect(await gateway.send(undefined, { keyHash: frame.keyHash, epoch: 1 })).toMatchObject(FILLED);
  expect(await gateway.brokerSends()).toBe(3);
});

it('sends nothing and promises nothing while the reserve fails too', async () => {
  const gateway = await trading();
  const position = await openPosition(gateway);
  const broken = spyOn(fs, 'writeSync').mockImplementation(fail);

  expect(await gateway.send(closeOf(position))).toEqual(refused('journal_unwritable'));
  await expect(gateway.inquire(gateway.frame())).rejects.toMatchObject(failure('terminal_error'));
  await expect(gateway.call('fence', { epoch: 1, graceMs: 0 })).rejects.toMatchObject(failure('terminal_error'));
  expect(await causes(gateway)).toEqual(['disk_failing', 'journal_unwritable']);
  expect(await gateway.brokerSends()).toBe(1);

  broken.mockRestore();
  await until(async () => !(await causes(gateway)));
  expect(await gateway.send(closeOf(position))).toMatchObject(FILLED);
});
