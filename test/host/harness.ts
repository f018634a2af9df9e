/** A real host on loopback with the paper driver, and a gateway's end of the protocol. Cleans up after each test. */
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { JSONRPCClient } from 'json-rpc-2.0';
import pino from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { startHost } from '../../src/host/main/host.js';
import { PaperTerminal } from '../../src/host/paper/paper-terminal.js';
import { PROTOCOL_HEADER, PROTOCOL_VERSION } from '../../src/protocol/methods.js';
import { classifyExposure } from '../../src/trading/exposure.js';

vi.setConfig({ testTimeout: 30_000 });

export const ACCOUNT = `acc_${'a'.repeat(26)}`;
export const OTHER_ACCOUNT = `acc_${'b'.repeat(26)}`;
export const BUY = { kind: 'place', symbol: 'EURUSD', type: 'buy', volume: 0.1, comment: '' };
export const FILLED = { kind: 'answered', result: { retcode: 10009 } };

export const refused = (reason) => ({ kind: 'refused', reason });
export const failure = (code) => ({ code: 1, data: { failure: code } });
export const until = (condition) => vi.waitUntil(condition, { timeout: 15_000, interval: 5 });

export function closeOf({ ticket, identifier, symbol, type, volume }, overrides = {}) {
  return { kind: 'close', position: ticket, identifier, symbol, side: type, volume, comment: '', ...overrides };
}

export function paperSpec(settings = {}) {
  return {
    driver: 'paper',
    login: '1001',
    settings: { balance: 1e5, margin_mode: 'hedging', leverage: 100, ...settings },
  };
}

export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), 'fillgate-host-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export async function runHost({ dataDir = tempDir(), ...options } = {}) {
  const logged = [];
  const log = pino({ level: 'trace' }, { write: (line) => logged.push(line) });
  const host = await startHost({ dataDir, bind: '127.0.0.1', port: 0, paperSeed: 1, log, ...options });
  onTestFinished(() => host.close());
  return { ...host, dataDir, logged };
}

export function dial({ url, secret }, { version = PROTOCOL_VERSION, ...options } = {}) {
  const headers = { authorization: `Bearer ${secret}`, [PROTOCOL_HEADER]: String(version) };
  return new WebSocket(url, { headers, ...options });
}

let requests = 0;

export async function connect(host, options = {}) {
  const socket = dial(host.pairing, options);
  const client = new JSONRPCClient((request) => socket.send(JSON.stringify(request)));
  const heard = [];
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    if (message.method) heard.push(message);
    else client.receive(message);
  });
  await once(socket, 'open');

  const call = async (method, params = {}) => client.request(method, { account: ACCOUNT, ...params });
  const hello = await call('hello');
  const frame = (intent = BUY, overrides = {}) => ({
    account: ACCOUNT,
    request: `req_${++requests}`,
    keyHash: `key${requests}`,
    journal: hello.journal,
    boot: hello.boot,
    exposure: classifyExposure(intent),
    epoch: 0,
    deadlineMs: Date.now() + 60_000,
    deadlineUptimeMs: performance.now() + 60_000,
    timeoutMs: 60_000,
    intent,
    ...overrides,
  });
  const untilStatus = (status, account = ACCOUNT) =>
    until(async () =>
      (await call('hello')).accounts.some((state) => state.account === account && state.status === status),
    );

  return {
    host,
    socket,
    hello,
    heard,
    call,
    frame,
    untilStatus,
    send: (intent = BUY, overrides = {}) => call('send', frame(intent, overrides)),
    inquire: ({ request }) => call('inquire', { request }),
    fault: (kind, options = {}) => call('paperFault', { fault: kind && { kind, count: 1, ...options } }),
    brokerSends: async () => (await call('paperState')).sends,
    async start(settings = {}, account = ACCOUNT) {
      await call('start', { account, generation: 1, spec: paperSpec(settings), restart: false });
      await untilStatus('connected', account);
    },
  };
}

/** A gateway whose account is connected. */
export async function trading(settings = {}, hostOptions = {}) {
  const gateway = await connect(await runHost(hostOptions));
  await gateway.start(settings);
  return gateway;
}

export async function openPosition(gateway, intent = BUY) {
  const outcome = await gateway.send(intent);
  expect(outcome).toMatchObject(FILLED);
  return (await gateway.call('positions')).find((open) => open.ticket === outcome.position);
}

export function spyOn(target, method) {
  const spy = vi.spyOn(target, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

export const spyOnTerminal = (method) => spyOn(PaperTerminal.prototype, method);

/** Holds the next calls of a terminal's method until `release`, so that a test can act at an exact moment. */
export function hold(method, calls = 1) {
  const original = PaperTerminal.prototype[method];
  const spy = spyOnTerminal(method);
  let release;
  let held = 0;
  const released = new Promise((resolve) => (release = resolve));
  spy.mockImplementation(async function (...args) {
    if (held++ < calls) await released;
    return original.apply(this, args);
  });
  onTestFinished(() => release());
  return { spy, release, reached: () => until(() => held >= calls) };
}
