/** For tests: a started paper account on a clock that moves only when told. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished, vi } from 'vitest';
import type { FaultKind, PaperSettings } from '../../protocol/paper.js';
import { BLANK_REQUEST, type Position, type TradeRequest, type TradeResult } from '../../trading/records.js';
import { opposite } from '../../trading/vocabulary.js';
import { PaperDriver } from './paper-driver.js';
import type { PaperTerminal } from './paper-terminal.js';

/** A Wednesday at noon, when the broker's clock is three hours ahead. */
export const START_UTC_MS = Date.UTC(2026, 6, 1, 12);
export const START_BROKER_S = START_UTC_MS / 1000 + 3 * 3600;
export const ALL_TIME = { fromS: 0, toS: 2 ** 32 };

type Fields = Partial<TradeRequest>;

export function request(fields: Fields = {}): TradeRequest {
  return { ...BLANK_REQUEST, symbol: 'EURUSD', volume: 0.1, ...fields };
}

export class TestAccount {
  readonly dir = mkdtempSync(join(tmpdir(), 'paper-'));
  readonly path = join(this.dir, 'acc_test.jsonl');
  readonly listener = {
    stateChanged: vi.fn<() => void>(),
    activity: vi.fn<() => void>(),
    pricesChanged: vi.fn(),
    reading: vi.fn(),
    note: vi.fn(),
  };
  nowMs = START_UTC_MS;
  driver!: PaperDriver;
  terminal!: PaperTerminal;

  constructor(readonly settings: PaperSettings) {}

  async boot(): Promise<void> {
    this.driver = new PaperDriver({ dir: this.dir, seed: 7, log: pino({ enabled: false }), now: () => this.nowMs });
    const spec = { driver: 'paper', login: '1001', settings: this.settings } as const;
    this.terminal = this.driver.open('acc_test', spec, this.listener);
    await this.terminal.start();
  }

  /** Closing only syncs, so the new driver finds what it would after a kill. */
  async reboot(whileDown?: () => void): Promise<void> {
    await this.driver.close();
    whileDown?.();
    await this.boot();
  }

  pass(ms: number): void {
    this.nowMs += ms;
    this.driver.runDueWork();
  }

  hold(symbol: string, bid: number, ask = bid): void {
    this.terminal.setPrice(symbol, { bid, ask });
  }

  inject(kind: FaultKind, ms?: number, count = 1): void {
    this.terminal.setFault({ kind, count, ms });
  }

  /** Buys 0.1 EURUSD unless told otherwise. */
  async send(fields?: Fields): Promise<TradeResult> {
    const reply = await this.terminal.send(request(fields));
    if (reply.kind !== 'answered') throw new Error(`The send ended ${reply.kind}.`);
    return reply.result;
  }

  async retcode(fields?: Fields): Promise<number> {
    return (await this.send(fields)).retcode;
  }

  async open(fields?: Fields): Promise<Position> {
    const { order, comment } = await this.send(fields);
    const position = (await this.terminal.positions()).find(({ ticket }) => ticket === order);
    if (!position) throw new Error(`No position was opened: ${comment}.`);
    return position;
  }

  close({ symbol, type, volume, ticket }: Position, fields?: Fields): Promise<TradeResult> {
    return this.send({ symbol, type: opposite(type), volume, position: ticket, ...fields });
  }

  place(fields: Fields): Promise<TradeResult> {
    return this.send({ action: 'pending', type_filling: 'return', ...fields });
  }

  /** All four lists, without the opening deposit. */
  async lists() {
    return {
      positions: await this.terminal.positions(),
      orders: await this.terminal.orders(),
      historyOrders: await this.terminal.historyOrders(ALL_TIME),
      deals: (await this.terminal.historyDeals(ALL_TIME)).filter((deal) => deal.type !== 'balance'),
    };
  }
}

/** USD 10,000, hedging, 1:100, with EURUSD held at 1.10000 / 1.10010. */
export async function paperAccount(settings: Partial<PaperSettings> = {}): Promise<TestAccount> {
  const account = new TestAccount({ balance: 10_000, margin_mode: 'hedging', leverage: 100, ...settings });
  await account.boot();
  onTestFinished(async () => {
    await account.driver.close();
    rmSync(account.dir, { recursive: true });
  });
  account.hold(`EURUSD${settings.symbol_suffix ?? ''}`, 1.1, 1.1001);
  return account;
}
