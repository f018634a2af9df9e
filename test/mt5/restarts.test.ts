/** A host in a process of its own, which ends and returns under a running gateway. */
import { describe, expect, it } from 'vitest';
import { open, PATIENT, untilConnected } from '../promises/trading.js';
import { bodyOf, eventually } from '../support/index.js';
import { Program } from '../support/program.mjs';
import { useMt5Stack } from './stack.js';

const stack = await useMt5Stack({ env: PATIENT });
const ZONE = { zone: 'new_york_close' };
const [running, stopped, refused] = await Promise.all([
  stack.mt5Account({}, ZONE),
  stack.mt5Account({}, ZONE),
  stack.connect(stack.standIn.addAccount(), { password: 'not-the-password' }),
]);

describe('a host that returns', () => {
  it('adopts the terminals that still run, and ends one that was stopped meanwhile', async () => {
    const position = await open(running);
    await refused.until('auth_failed');
    await eventually(async () =>
      expect(await stack.sql('SELECT 1 FROM accounts WHERE login_refused > ""')).toHaveLength(1),
    );
    await stack.host.kill();
    expect((await stopped.post('/stop')).body).toMatchObject({ error: 'engine_unavailable' });
    expect(stopped.broker.terminal).toBeDefined();

    await stack.host.start();
    expect(await untilConnected(running)).toMatchObject([{ ticket: position }]);
    await eventually(() => expect(stopped.broker.terminal).toBeUndefined());

    await stack.host.restart();
    await untilConnected(running);
    expect(await bodyOf(running.close(position))).toMatchObject({ state: 'completed' });
    expect(running.broker.launches).toHaveLength(1);
  });

  it('after a reboot launches the accounts that should run, and tries no wrong password again', async () => {
    const attempts = refused.broker.loginAttempts;
    await stack.host.kill();
    running.broker.crash();
    await stack.host.start();

    await untilConnected(running);
    await open(running);
    expect([running, stopped, refused].map(({ broker }) => broker.launches.length)).toEqual([2, 1, 1]);
    expect(refused.broker.loginAttempts).toBe(attempts);
    expect(await refused.status()).toMatchObject({ status: 'auth_failed' });
  });
});

describe.concurrent('fillgate host', () => {
  const isReady = ({ stderr }) => stderr.includes('`fillgate host --pairing`');
  const host = (args, env) => new Program({ name: 'host', args: ['host', ...args], env, cwd: stack.folder, isReady });

  it('--pairing prints the string alone, beside the running host', async () => {
    expect(await stack.cli('host', '--pairing')).toMatchObject({ stdout: `${stack.host.pairing}\n`, stderr: '' });
    await expect(stack.cli('host', '--pairing', '--dir', 'unused')).rejects.toThrow('No host has run in');
  });

  it('--check examines the set-up beside the running host, and names the fix', async () => {
    const check = async (env) => {
      const program = host(['--check', '--json'], { ...stack.host.env, ...env });
      return { ...(await program.run()), stdout: program.stdout };
    };
    const [good, bad] = await Promise.all([check({}), check({ MT5_PYTHON: 'no-such-python' })]);
    expect([good.code, bad.code]).toEqual([0, 1]);
    expect(JSON.parse(good.stdout)).toContainEqual(
      expect.objectContaining({ name: 'MetaTrader5 package', outcome: 'ok' }),
    );
    const fix = expect.stringContaining('MT5_PYTHON');
    expect(JSON.parse(bad.stdout)).toContainEqual(expect.objectContaining({ name: 'Python', outcome: 'failed', fix }));
  });

  it("keeps the pairing string out of a service's log", async ({ onTestFinished }) => {
    const service = host([], { DATA_DIR: 'service', HOST_PORT: 0 });
    onTestFinished(() => service.kill());
    await service.start();
    expect(service.log).not.toContain('ws://');
  });
});
