import { createJSONRPCNotification, type JSONRPCServer } from 'json-rpc-2.0';
import type { Logger } from 'pino';
import type { WebSocket } from 'ws';
import { Clock, type Timer } from '../../clock/clock.js';
import type { AccountState } from '../../protocol/account.js';
import { MAX_FRAME_BYTES, type Notifications } from '../../protocol/methods.js';

export const PING_INTERVAL_MS = 15_000;
const ACTIVITY_INTERVAL_MS = 50;
const MAX_BUFFERED_BYTES = MAX_FRAME_BYTES;
const CLOSE_WAIT_MS = 1000;
const GOING_AWAY = 1001;

/** The gateways that are connected. Dropping one loses nothing: it dials again and inquires. */
export class Gateways {
  private readonly sockets = new Map<WebSocket, { pingUnanswered: boolean }>();
  private readonly calls = new Set<Promise<void>>();
  /** The accounts whose activity was announced a moment ago. */
  private readonly lulls = new Map<string, { timer: Timer; missed: boolean }>();
  private heartbeat: Timer | undefined;

  constructor(private readonly log: Logger) {}

  serve(socket: WebSocket, rpc: JSONRPCServer): void {
    this.heartbeat ??= Clock.every(PING_INTERVAL_MS, () => this.ping());
    const health = { pingUnanswered: false };
    this.sockets.set(socket, health);
    socket.on('pong', () => (health.pingUnanswered = false));
    socket.on('close', () => this.sockets.delete(socket));
    socket.on('error', (err) => {
      this.log.warn({ err }, 'The connection to a gateway failed');
    });
    socket.on('message', (message: Buffer) => {
      const call = this.answer(socket, rpc, message).finally(() => this.calls.delete(call));
      this.calls.add(call);
    });
  }

  state(state: AccountState): void {
    this.broadcast('state', state);
  }

  /** The first is sent at once. Any that follow within the interval become one, at its end. */
  activity(account: string): void {
    const lull = this.lulls.get(account);
    if (lull) {
      lull.missed = true;
    } else if (this.sockets.size > 0) {
      this.broadcast('activity', { account });
      const timer = Clock.after(ACTIVITY_INTERVAL_MS, () => this.endLull(account));
      this.lulls.set(account, { timer, missed: false });
    }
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
    for (const { timer } of this.lulls.values()) timer.cancel();
  }

  private async answer(socket: WebSocket, rpc: JSONRPCServer, message: Buffer): Promise<void> {
    try {
      const response = await rpc.receiveJSON(message.toString());
      if (response) this.write(socket, JSON.stringify(response));
    } catch {
      this.drop(socket, 'its message is not JSON-RPC');
    }
  }

  private endLull(account: string): void {
    const missed = this.lulls.get(account)?.missed;
    this.lulls.delete(account);
    if (missed) this.activity(account);
  }

  private broadcast<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    const text = JSON.stringify(createJSONRPCNotification(name, params));
    for (const socket of this.sockets.keys()) this.write(socket, text);
  }

  private write(socket: WebSocket, text: string): void {
    if (socket.readyState !== socket.OPEN) return;
    if (socket.bufferedAmount > MAX_BUFFERED_BYTES) this.drop(socket, 'it does not read its answers');
    else socket.send(text);
  }

  private ping(): void {
    for (const [socket, health] of this.sockets) {
      if (health.pingUnanswered) this.drop(socket, 'it does not answer pings');
      else socket.ping();
      health.pingUnanswered = true;
    }
  }

  private drop(socket: WebSocket, reason: string): void {
    this.log.warn(`Dropped a gateway: ${reason}`);
    socket.terminate();
  }
}

async function briefly(waits: Iterable<Promise<unknown>>): Promise<void> {
  await Clock.timeout(Promise.all(waits), { milliseconds: CLOSE_WAIT_MS, message: false });
}
