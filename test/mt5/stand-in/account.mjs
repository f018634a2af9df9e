/** An account at the broker, and a test's controls of it. index.mjs lists them. */
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { pino } from 'pino';
import { PaperDriver } from '../../../dist/host/paper/paper-driver.js';
import { NEW_YORK_CLOSE, zoneOffsetS } from '../../../dist/trading/broker-time.js';
import { writeBooks } from '../../support/past-trades.mjs';
import { fail } from './errors.mjs';

const WATCHED = ['EURUSD', 'GBPUSD', 'USDJPY', 'USDCHF'];
const log = pino({ level: 'warn' });

export class BrokerAccount {
  behaviour = {};
  loginAttempts = 0;
  sent = [];
  mostSymbolsListed = 0;
  mostHistoryListed = 0;
  maintenanceReason;
  /** Set to a list, it gathers `{ name, ms }` of every call. */
  timings;
  #calls = new Map();
  #failures = new Map();
  #changes = new EventEmitter().setMaxListeners(0);
  #machine;
  #driver;

  constructor(machine, folder, options) {
    const { login, server, password, investorPassword, mode, ...traits } = options;
    const { utcOffsetHours, prices, marketWatch, behaviour, shares = 0, history, ...rest } = traits;
    this.shares = new Set(Array.from({ length: shares }, (_, index) => `SHARE${index + 1}`));
    Object.assign(this, { login, server, password, investorPassword, mode });
    this.#machine = machine;
    this.behave(behaviour);

    // The paper broker keeps New York's clock, so another zone is had by moving its present.
    const aheadS = () => utcOffsetHours * 3600 - zoneOffsetS(NEW_YORK_CLOSE, Date.now());
    const now = () => Date.now() + (utcOffsetHours === undefined ? 0 : aheadS() * 1000);
    const settings = { balance: 10_000, margin_mode: 'hedging', leverage: 100, ...rest };
    const spec = { driver: 'paper', login: String(login), settings };
    const dir = join(folder, String(login));
    if (history) writeBooks(join(dir, 'books.jsonl'), spec, history);
    this.#driver = new PaperDriver({ dir, seed: 1, log, now });
    this.paper = this.#driver.open('books', spec, { stateChanged() {}, activity() {}, pricesChanged() {} });
    this.paper.start();

    const suffix = settings.symbol_suffix ?? '';
    this.marketWatch = marketWatch ?? WATCHED.map((symbol) => symbol + suffix);
    for (const [symbol, [bid, ask]] of Object.entries(prices ?? { [`EURUSD${suffix}`]: [1.1, 1.1001] })) {
      this.setPrice(symbol, bid, ask);
    }
  }

  get credentials() {
    return { login: this.login, server: this.server, password: this.password };
  }

  get launches() {
    return this.#machine.launches.filter(({ exe }) => this.#machine.owners.get(exe) === this);
  }

  get terminal() {
    return [...this.#machine.terminals.values()].find(({ exe }) => this.#machine.owners.get(exe) === this);
  }

  setPrice = (symbol, bid, ask) => this.paper.setPrice(symbol, { bid, ask });
  releasePrice = (symbol) => this.paper.setPrice(symbol, null);
  inject = (kind, { count = 1, ms } = {}) => this.paper.setFault({ kind, count, ms });
  sends = () => this.paper.paperState().sends;
  calls = (name) => this.#calls.get(name) ?? 0;
  crash = () => this.terminal.kill();
  selfUpdate = (afterMs = Infinity) => this.#machine.update(this.terminal, afterMs);
  switchTo = (other) => this.terminal.enter(other);

  maintenance = (reason = 'Service is not available') => {
    this.maintenanceReason = reason;
    if (this.terminal?.account) this.terminal.reconnect();
    return () => void (this.maintenanceReason = undefined);
  };

  fail = (name, { code = -1, count = Infinity } = {}) => void this.#failures.set(name, { code, count });

  clearFaults = () => {
    this.#failures.clear();
    this.paper.setFault(null);
  };

  behave = (changes) => {
    Object.assign(this.behaviour, changes);
    this.#changes.emit('change');
  };

  /** Whether one of the paper broker's conditions is in force. */
  holds(condition) {
    return this.paper.paperState().faults.some(({ kind }) => kind === condition);
  }

  /** Counts a call of the package, and fails it if a test has asked for that. */
  meet(name) {
    this.#calls.set(name, this.calls(name) + 1);
    this.behaviour.beforeCall?.(name);
    const failure = this.#failures.get(name);
    if (failure && failure.count-- > 0) fail(failure.code);
  }

  async whileHanging() {
    while (this.behaviour.hangInInitialize) await once(this.#changes, 'change');
  }

  close() {
    return this.#driver.close();
  }
}
