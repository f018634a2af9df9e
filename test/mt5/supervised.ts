/** A host in this process, so that its waits can be short, with the real driver and sidecar on the stand-in. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { connect, runHost } from '../host/harness.js';
import { eventually } from '../support/eventually.mjs';
import { makeScratch } from '../support/scratch.mjs';
import { makeStandIn } from './stand-in/index.mjs';

const QUICK = { startGapMs: 0, pollMs: 25, backOffFirstMs: 25, firstClockMs: 0 };

export async function supervisedHost({ timings = {}, mt5 = {}, folder = 'host' } = {}) {
  const scratch = makeScratch();
  const standIn = makeStandIn(scratch.path);
  // These run in reverse, so the host has closed by then and launches nothing again.
  onTestFinished(() => standIn.stop().finally(scratch.remove));
  const host = await runHost({
    dataDir: join(scratch.path, folder),
    mt5: { template: standIn.template, python: standIn.python, ...mt5 },
    timings: { ...QUICK, ...timings },
  });
  const gateway = await connect(host);

  /** Starts an account of the broker's, or a new one with these settings, with `spec` in place of the true values. */
  async function start(brokerOrSettings = {}, spec = {}) {
    const broker = brokerOrSettings.credentials ? brokerOrSettings : standIn.addAccount(brokerOrSettings);
    const account = `acc_${String(broker.login).padStart(26, '0')}`;
    const call = (method, params = {}) => gateway.call(method, { account, ...params });
    const heard = (method) => gateway.heard.filter((each) => each.method === method && each.params.account === account);
    const states = () => heard('state').map(({ params }) => params);
    const shows = (state, wanted) => state.status === wanted || state.causes?.includes(wanted);
    let generation = 0;

    const client = {
      broker,
      call,
      states,
      activities: () => heard('change').length,
      timesTraded: () => heard('traded').length,
      lastChange: () => heard('change').at(-1)?.params,
      send: (intent, overrides = {}) => gateway.send(intent, { account, ...overrides }),
      stop: () => call('stop', { generation: ++generation }),
      start(changes = {}) {
        const whole = { driver: 'mt5', ...broker.credentials, login: String(broker.login), settings: {}, ...changes };
        return call('start', { generation: ++generation, restart: false, spec: whole });
      },
      /** Whether it has ever had this status or cause. */
      had: (wanted) => states().some((state) => shows(state, wanted)),
      /** Resolves with the state once it has this status or cause. */
      until: (wanted) =>
        eventually(
          () => {
            const state = states().at(-1);
            if (!shows(state, wanted)) throw new Error(`Not ${wanted}: ${JSON.stringify(states())}`);
            return state;
          },
          { intervalMs: 10, timeoutMs: 20_000 },
        ),
      /** Lets the driver poll so many more times. */
      async polls(count) {
        const wanted = broker.calls('terminal_info') + count;
        await eventually(() => expect(broker.calls('terminal_info')).toBeGreaterThanOrEqual(wanted));
      },
    };
    await client.start(spec);
    return client;
  }

  async function connected(settings = {}, spec = {}) {
    const account = await start(settings, spec);
    await account.until('connected');
    return account;
  }

  return { standIn, host, gateway, start, connected };
}

/** In either of the encodings that the host and the terminal write. */
export function filesHolding(folder: string, secret: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => ['utf8', 'utf16le'].some((encoding) => readFileSync(path).includes(secret, 0, encoding)));
}
