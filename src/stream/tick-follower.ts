import { Clock } from '../clock/clock.js';
import { tickView } from '../market/symbol.views.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { Subscriber } from './subscriber.js';

const ROUND_PAUSE_MS = 200;
/** A symbol that the broker lacks, or has no price for, is left alone for this long. */
const REST_MS = 10_000;

/** Polls the symbols that an account's sockets want. One read at a time, so that trades find the terminal free. */
export class TickFollower {
  private running = false;
  private readonly restingUntilMs = new Map<string, number>();
  /** The last prices that each socket was sent. */
  private readonly sent = new WeakMap<Subscriber, Map<string, string>>();

  constructor(
    private readonly subscribers: ReadonlySet<Subscriber>,
    private readonly terminal: () => RemoteTerminal,
  ) {}

  /** The socket gets a current tick for each of its symbols, and then their changes. Resolves when none is wanted. */
  async follow(subscriber: Subscriber): Promise<void> {
    this.sent.set(subscriber, new Map());
    if (this.running) return;
    this.running = true;
    try {
      for (let symbols = this.wanted(); symbols.size > 0; symbols = this.wanted()) {
        for (const [symbol, untilMs] of this.restingUntilMs)
          if (untilMs <= Clock.nowMs()) this.restingUntilMs.delete(symbol);
        for (const symbol of symbols) if (!this.restingUntilMs.has(symbol)) await this.read(symbol);
        await Clock.sleep(ROUND_PAUSE_MS);
      }
    } finally {
      this.running = false;
    }
  }

  private wanted(): Set<string> {
    return new Set([...this.subscribers].flatMap(({ symbols }) => [...symbols]));
  }

  private async read(symbol: string): Promise<void> {
    const terminal = this.terminal();
    if (!terminal.isConnected) return;
    try {
      const tick = await terminal.call('tick', { symbol });
      const prices = `${tick.bid} ${tick.ask} ${tick.last}`;
      const text = JSON.stringify({ type: 'tick', ...tickView(symbol, tick, terminal.clock) });
      for (const subscriber of this.subscribers) {
        const sent = this.sent.get(subscriber);
        if (!subscriber.symbols.has(symbol) || sent?.get(symbol) === prices) continue;
        sent?.set(symbol, prices);
        subscriber.tell(text);
      }
    } catch (error) {
      if (!(error instanceof TerminalFailure)) throw error;
      if (['no_such_symbol', 'no_price'].includes(error.code)) this.restingUntilMs.set(symbol, Clock.nowMs() + REST_MS);
    }
  }
}
