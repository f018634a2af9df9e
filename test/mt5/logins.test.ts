/** Only a password that the broker has refused is left untried. Every other failed login may pass by itself. */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { BUY, closeOf, FILLED } from '../host/harness.js';
import { eventually } from '../support/eventually.mjs';
import { supervisedHost } from './supervised.js';

const untilAttempts = ({ broker }, count: number) =>
  eventually(() => expect(broker.loginAttempts).toBeGreaterThanOrEqual(count));

describe("during the broker's maintenance", () => {
  it.each([
    ['Service is not available', 0],
    ['Common error', 400],
  ])('a login that is told %j, %d ms late, is tried until it works', async (reason, journalLateMs) => {
    const account = await (await supervisedHost()).connected();
    const { broker } = account;
    await account.send(BUY);
    await account.stop();
    broker.behave({ journalLateMs });
    const endMaintenance = broker.maintenance(reason);

    await account.start();
    expect(await account.until('broker_link_down')).toMatchObject({ detail: expect.stringContaining('maintenance') });
    await untilAttempts(account, broker.loginAttempts + 2);
    endMaintenance();

    await account.until('connected');
    const [position] = await account.call('positions');
    expect(await account.send(closeOf(position))).toMatchObject(FILLED);
    expect(account.had('auth_failed')).toBe(false);
  });

  it('a terminal that is logged out comes back', async () => {
    const account = await (await supervisedHost()).connected();
    const endMaintenance = account.broker.maintenance();
    await untilAttempts(account, 4);
    endMaintenance();
    await account.until('connected');
  });

  it('a terminal that gets back in by itself is not left waiting', async () => {
    const account = await (await supervisedHost({ timings: { backOffFirstMs: 60_000 } })).connected();
    const { terminal, credentials } = account.broker;
    const endMaintenance = account.broker.maintenance();
    await eventually(() => expect(account.states().at(-1).detail).toContain('maintenance'));
    endMaintenance();
    // The real terminal writes the line each time that it gets in.
    await eventually(() => {
      terminal.enter(account.broker, credentials.password);
      expect(account.states().at(-1).status).toBe('connected');
    });
  });

  it('a slow login is not cut short because the maintenance was long', async () => {
    const account = await (await supervisedHost({ timings: { loginMs: 1, backOffMaxMs: 100 } })).connected();
    const { broker } = account;
    const endMaintenance = broker.maintenance();
    await untilAttempts(account, broker.loginAttempts + 3);

    broker.behave({ hangInInitialize: true });
    const tries = broker.calls('initialize');
    await eventually(() => expect(broker.calls('initialize')).toBeGreaterThan(tries));
    endMaintenance();
    setTimeout(() => broker.behave({ hangInInitialize: false }), 300);
    await account.until('connected');
    expect([broker.calls('initialize'), broker.launches.length, account.had('unreachable')]).toEqual([
      tries + 1,
      1,
      false,
    ]);
  });

  it("an account's first login is tried until it works, though the terminal's log says nothing", async () => {
    const { start, standIn } = await supervisedHost({ timings: { logLagMs: 100 } });
    const broker = standIn.addAccount({ behaviour: { journalLateMs: 600_000 } });
    const endMaintenance = broker.maintenance();
    const account = await start(broker);
    await account.until('broker_link_down');
    endMaintenance();
    await account.until('connected');
  });

  it('a password that has been changed meanwhile is tried once', async () => {
    const account = await (await supervisedHost()).connected();
    const { broker } = account;
    const endMaintenance = broker.maintenance();
    await untilAttempts(account, 4);
    const attempts = broker.loginAttempts;
    broker.password = 'changed';
    endMaintenance();
    await account.until('auth_failed');
    expect(broker.loginAttempts).toBe(attempts + 1);
  });
});

it("does not repeat a wrong password while the terminal's log is late", async () => {
  const { start } = await supervisedHost();
  const account = await start({ behaviour: { journalLateMs: 3500 } }, { password: 'not-the-password' });
  await account.until('auth_failed');
  // The ini's and Python's.
  expect(account.broker.loginAttempts).toBe(2);
});

it("tries ever less often while the terminal's log does not say why the login fails", async () => {
  const { start } = await supervisedHost({ timings: { logLagMs: 0, backOffFirstMs: 100, backOffMaxMs: 100 } });
  const triedAtMs = [];
  const beforeCall = (name) => name === 'initialize' && triedAtMs.push(performance.now());
  const account = await start({ behaviour: { journalLateMs: 600_000, beforeCall } }, { password: 'not-the-password' });
  expect((await account.until('broker_link_down')).detail).toContain('the password wrong');
  await eventually(() => expect(triedAtMs.length).toBeGreaterThanOrEqual(6));
  expect(triedAtMs[5] - triedAtMs[4]).toBeGreaterThanOrEqual(1600);
});

describe('a server', () => {
  it("that an account's copy has lost comes back with a restart", async () => {
    const account = await (await supervisedHost()).connected();
    const { folder } = account.broker.terminal;
    await account.stop();
    rmSync(join(folder, 'Config', 'servers.dat'));
    await account.start();
    await account.until('server_not_found');
    await account.stop();
    await account.start();
    await account.until('connected');
  });

  it('that is unknown is told from a wrong password, and the mended template is copied', async () => {
    const { start, standIn } = await supervisedHost();
    const misspelt = await start({}, { server: 'StandIn-Dmeo' });
    expect(await misspelt.until('server_not_found')).toMatchObject({ detail: expect.stringContaining('servers.dat') });

    const servers = join(standIn.template, 'Config', 'servers.dat');
    rmSync(servers);
    const unlisted = await start();
    await unlisted.until('server_not_found');
    writeFileSync(servers, 'now with this broker');
    await unlisted.start();
    await unlisted.until('connected');
    expect([misspelt.had('auth_failed'), unlisted.had('auth_failed')]).toEqual([false, false]);
  });

  it.each([
    ['serverDown', 'broker_link_down'],
    ['unknownServer', 'server_not_found'],
  ])('that was reached before is waited for: %s', async (behaviour, cause) => {
    const account = await (await supervisedHost()).connected();
    await account.stop();
    account.broker.behave({ [behaviour]: true });
    await account.start();
    expect(await account.until(cause)).toMatchObject({ status: 'disconnected' });
    account.broker.behave({ [behaviour]: false });
    await account.until('connected');
  });

  it('that is down at the first login is waited for', async () => {
    const account = await (await supervisedHost()).start({ behaviour: { serverDown: true } });
    await account.until('server_not_found');
    account.broker.behave({ serverDown: false });
    await account.until('connected');
  });
});

describe('a login that gets no answer', () => {
  const behaviour = { noLinkAfterConfig: true };

  it('is reported, and tried again', async () => {
    const account = await (await supervisedHost({ timings: { loginMs: 1500 } })).start({ behaviour });
    expect((await account.until('login_unknown')).detail).toContain('MT5_USE_CONFIG_FLAG');
    account.broker.behave({ noLinkAfterConfig: false });
    await account.until('connected');
  });

  it('may work without /config', async () => {
    const account = await (await supervisedHost({ mt5: { useConfigFlag: false } })).connected({ behaviour });
    expect(await account.send(BUY)).toMatchObject(FILLED);
  });
});

it('gives the terminal its login file from a folder with a space in its path', async () => {
  const account = await (await supervisedHost({ folder: 'A Trader' })).connected();
  const [{ exe, settings }] = account.broker.launches;
  expect([exe, settings['Common.Password']]).toEqual([expect.stringContaining('A Trader'), account.broker.password]);
});
