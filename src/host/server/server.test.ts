import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { connect, dial, failure, runHost, spyOnTerminal, trading } from '../../../test/host/harness.js';
import { MAX_FRAME_BYTES } from '../../protocol/methods.js';
import { Gateways, PING_INTERVAL_MS } from './gateways.js';

async function rejectionOf(socket) {
  const [, response] = await once(socket, 'unexpected-response');
  return { status: response.statusCode, ...(await json(response)) };
}

function fakeTimers(...toFake) {
  vi.useFakeTimers({ toFake });
  onTestFinished(() => vi.useRealTimers());
}

describe('the handshake', () => {
  it('says why it turns a connection away', async () => {
    const { pairing, logged } = await runHost();
    const stranger = dial({ ...pairing, secret: 'not-the-secret' }, { version: 99 });

    expect(await rejectionOf(stranger)).toMatchObject({ status: 401, error: 'wrong_secret' });
    expect(await rejectionOf(dial(pairing, { headers: {} }))).toMatchObject({ status: 401 });
    expect(await rejectionOf(dial(pairing, { version: 99 }))).toMatchObject({ status: 426, protocol: 2 });
    expect((await fetch(pairing.url.replace('ws', 'http'))).status).toBe(426);
    expect(logged.join()).not.toContain(pairing.secret);
  });
});

describe('calls', () => {
  it('name the bad field without repeating its value anywhere', async () => {
    const gateway = await connect(await runHost());
    const error = await gateway.call('stop', { account: '../hunter2', generation: 1 }).catch((thrown) => thrown);

    expect(error).toMatchObject({ ...failure('bad_command'), message: expect.stringContaining('account') });
    expect(error.message + gateway.host.logged.join()).not.toContain('hunter2');
  });

  it("keep an unexpected error's text in the log", async () => {
    const gateway = await trading();
    spyOnTerminal('orders').mockRejectedValue(new Error('C:/private/path'));
    const error = await gateway.call('orders').catch((thrown) => thrown);

    expect(error).toMatchObject(failure('terminal_error'));
    expect(error.message).not.toContain('private');
    expect(gateway.host.logged.join()).toContain('C:/private/path');
  });

  it('that are not JSON-RPC do no harm', async () => {
    const host = await runHost();
    const [garbled, gateway] = [await connect(host), await connect(host)];
    await expect(garbled.call('constructor')).rejects.toMatchObject({ code: -32601 });
    for (const text of ['{', '7', '[null]']) garbled.socket.send(text);
    await once(garbled.socket, 'close');

    expect(await gateway.call('ping')).toEqual({ nowMs: expect.any(Number), uptimeMs: expect.any(Number) });
  });
});

describe('gateways', () => {
  it('all hear of states', async () => {
    const gateway = await connect(await runHost());
    const other = await connect(gateway.host);
    await gateway.start();
    await other.call('ping');

    const heard = other.heard.map(({ params }) => params);
    expect(heard).toContainEqual(expect.objectContaining({ status: 'connected', generation: 1 }));
  });

  it('are dropped when they stop answering pings', async () => {
    fakeTimers('setInterval', 'clearInterval');
    const host = await runHost();
    const [deaf, alive] = [await connect(host, { autoPong: false }), await connect(host)];
    vi.advanceTimersByTime(PING_INTERVAL_MS);
    await once(alive.socket, 'ping');
    await alive.call('ping');
    vi.advanceTimersByTime(PING_INTERVAL_MS);

    await once(deaf.socket, 'close');
    expect(await alive.call('ping')).toHaveProperty('nowMs');
  });

  function stubbedGateway() {
    fakeTimers('setInterval', 'setTimeout');
    const socket = { OPEN: 1, readyState: 1, bufferedAmount: 0, on: vi.fn(), send: vi.fn(), terminate: vi.fn() };
    const gateways = new Gateways({ warn: vi.fn() });
    gateways.serve(socket, undefined);
    return { gateways, socket, heard: () => socket.send.mock.calls.map(([text]) => JSON.parse(text).params.account) };
  }

  it('are dropped when they fall too far behind', () => {
    const { gateways, socket, heard } = stubbedGateway();
    socket.bufferedAmount = MAX_FRAME_BYTES + 1;
    gateways.state({ account: 'a' });
    expect(socket.terminate).toHaveBeenCalled();
    expect(heard()).toEqual([]);
  });
});
