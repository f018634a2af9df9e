import type { WebSocket } from 'ws';
import { ApiError } from '../platform/errors.js';
import type { Tick } from '../trading/records.js';
import { replyTo } from './calls.js';

/** With more than this unread, events are dropped and counted. Answers still go out. */
export const MAX_BACKLOG_BYTES = 256 * 1024;
/** Only a client that asks without ever reading gets here. */
const CUT_OFF_BYTES = 2 * MAX_BACKLOG_BYTES;
const MAX_CALLS_A_SECOND = 20;
const SECONDS_BETWEEN_PINGS = 30;

/** One socket: what it has asked for, and what it has missed. */
export class Subscriber {
  /** Its symbols, each with the prices that it was last sent. */
  private ticks = new Map<string, string | undefined>();
  private subscribed = false;
  /** Answers to calls that came before `subscribed`, which must be the first object. */
  private readonly early: string[] = [];
  private missed = 0;
  private callsThisSecond = 0;
  private silentSeconds = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly onSymbols: () => void,
  ) {
    socket.on('message', (data: Buffer, isBinary) => {
      if (!isBinary) this.receive(data.toString());
    });
    socket.on('pong', () => (this.silentSeconds = 0));
    // `ws` closes the socket itself after a protocol error.
    socket.on('error', () => undefined);
  }

  get symbols(): string[] {
    return [...this.ticks.keys()];
  }

  begin(account: string): void {
    this.subscribed = true;
    this.write(JSON.stringify({ type: 'subscribed', account }));
    for (const text of this.early.splice(0)) this.write(text);
  }

  /** `text` is an event in JSON, made once for all of an account's sockets. */
  tell(text: string): void {
    if (!this.subscribed) return;
    if (this.socket.bufferedAmount > MAX_BACKLOG_BYTES) return this.miss();
    this.tellMissed();
    this.write(text);
  }

  /** Only for one of its symbols, and only if the prices are new to it. */
  tellTick(symbol: string, { bid, ask, last }: Tick, text: string): void {
    const prices = `${bid} ${ask} ${last}`;
    if (!this.subscribed || !this.ticks.has(symbol) || this.ticks.get(symbol) === prices) return;
    this.ticks.set(symbol, prices);
    this.tell(text);
  }

  miss(): void {
    if (this.subscribed) this.missed++;
  }

  everySecond(): void {
    this.callsThisSecond = 0;
    if (this.socket.bufferedAmount <= MAX_BACKLOG_BYTES) this.tellMissed();
    if (++this.silentSeconds === SECONDS_BETWEEN_PINGS) this.socket.ping();
    if (this.silentSeconds > 3 * SECONDS_BETWEEN_PINGS) this.socket.terminate();
  }

  close(code: number, reason: string): void {
    this.subscribed = false;
    this.socket.close(code, reason);
  }

  private tellMissed(): void {
    if (this.missed > 0) this.write(JSON.stringify({ type: 'lagged', missed: this.missed }));
    this.missed = 0;
  }

  private receive(text: string): void {
    this.silentSeconds = 0;
    if (text === 'ping') return this.write('pong');
    const tooMany = ++this.callsThisSecond > MAX_CALLS_A_SECOND;
    const { frame, symbols } = replyTo(
      text,
      tooMany ? new ApiError('rate_limited', `More than ${MAX_CALLS_A_SECOND} calls in a second.`) : undefined,
    );
    if (this.subscribed) this.write(JSON.stringify(frame));
    else if (this.early.push(JSON.stringify(frame)) > MAX_CALLS_A_SECOND) this.socket.terminate();
    if (!symbols) return;
    this.ticks = new Map(symbols.map((symbol) => [symbol, undefined]));
    this.onSymbols();
  }

  private write(text: string): void {
    if (this.socket.bufferedAmount > CUT_OFF_BYTES) this.socket.terminate();
    else this.socket.send(text);
  }
}
