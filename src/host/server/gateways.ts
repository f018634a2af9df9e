import type { Duplex } from 'node:stream';
import { createJSONRPCNotification, type JSONRPCServer } from 'json-rpc-2.0';
import type { Logger } from 'pino';
import type { WebSocket } from 'ws';
import { Clock, type Timer } from '../../clock/clock.js';
import type { AccountState } from '../../protocol/account.js';
import type { EquityReading } from '../../protocol/feed.js';
import { MAX_FRAME_BYTES, type Notifications } from '../../protocol/methods.js';
import { shareNextWrite } from '../../protocol/shared-writes.js';
import type { FeedRecipient } from '../feed/account-sampler.js';

export const PING_INTERVAL_MS = 15_000;
const MAX_BUFFERED_BYTES = MAX_FRAME_BYTES;
const CLOSE_WAIT_MS = 1000;
const GOING_AWAY = 1001;

/** The gateways that are connected. Dropping one loses nothing: it dials again and inquires. */
export class Gateways {
  private readonly sockets = new Map<WebSocket, { stream: Duplex; pingUnanswered: boolean }>();
  private readonly calls = new Set<Promise<void>>();
  private heartbeat: Timer | undefined;

  constructor(private readonly log: Logger) {}

  /** `onClose` ends what the gateway was following. */
  serve(
    socket: WebSocket,
    rpc: JSONRPCServer<FeedRecipient>,
    onClose: (gateway: FeedRecipient) => void,
    stream: Duplex,
  ): void {
    this.heartbeat ??= Clock.every(PING_INTERVAL_MS, () => this.ping());
    const link = { stream, pingUnanswered: false };
    this.sockets.set(socket, link);
    socket.on('pong', () => (link.pingUnanswered = false));
    let changes = 0;
    const gateway: FeedRecipient = {
      push: (change) => this.write(socket, notification('change', { number: ++changes, ...change })),
    };
    socket.on('close', () => {
      this.sockets.delete(socket);
      onClose(gateway);
    });
    socket.on('error', (err) => {
      this.log.warn({ err }, 'The connection to a gateway failed');
    });
    socket.on('message', (message: Buffer) => {
      const call = this.answer(socket, rpc, message, gateway).finally(() => this.calls.delete(call));
      this.calls.add(call);
    });
  }

  state(state: AccountState): void {
    this.broadcast('state', state);
  }

  traded(account: string): void {
    this.broadcast('traded', { account });
  }

  equity(readings: EquityReading[]): void {
    this.broadcast('equity', { readings });
  }

  /** Lets the last answers out, then says goodbye. */
  async close(): Promise<void> {
    this.heartbeat?.cancel();
    await briefly(this.calls);
    const sockets = [...this.sockets.keys()];
    const goodbyes = sockets.map((socket) => new Promise((resolve) => socket.once('close', resolve)));
    for (const socket of sockets) socket.close(GOING_AWAY, 'The host is shutting down.');
    await briefly(goodbyes);
    for (const socket of sockets) socket.terminate();
    this.sockets.clear();
  }

  private async answer(
    socket: WebSocket,
    rpc: JSONRPCServer<FeedRecipient>,
    message: Buffer,
    gateway: FeedRecipient,
  ): Promise<void> {
    try {
      const response = await rpc.receiveJSON(message.toString(), gateway);
      if (response) this.write(socket, JSON.stringify(response));
    } catch {
      this.drop(socket, 'its message is not JSON-RPC');
    }
  }

  private broadcast<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    const text = notification(name, params);
    for (const socket of this.sockets.keys()) this.write(socket, text);
  }

  private write(socket: WebSocket, text: string): void {
    const link = this.sockets.get(socket);
    if (!link || socket.readyState !== socket.OPEN) return;
    if (socket.bufferedAmount > MAX_BUFFERED_BYTES) return this.drop(socket, 'it does not read its answers');
    shareNextWrite(link.stream);
    socket.send(text);
  }

  private ping(): void {
    for (const [socket, link] of this.sockets) {
      if (link.pingUnanswered) this.drop(socket, 'it does not answer pings');
      else socket.ping();
      link.pingUnanswered = true;
    }
  }

  private drop(socket: WebSocket, reason: string): void {
    this.log.warn(`Dropped a gateway: ${reason}`);
    socket.terminate();
  }
}

function notification<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): string {
  return JSON.stringify(createJSONRPCNotification(name, params));
}

async function briefly(waits: Iterable<Promise<unknown>>): Promise<void> {
  await Clock.timeout(Promise.all(waits), { milliseconds: CLOSE_WAIT_MS, message: false });
}
