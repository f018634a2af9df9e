/** One Python process's link to a terminal. */
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TerminalFailure } from '../../../dist/protocol/failure.js';
import { fail, LastError } from './errors.mjs';
import { FUNCTIONS, permissions } from './functions.mjs';
import { withTails } from './numbers.mjs';
import { BUILD } from './terminal.mjs';

const DEFAULT_TIMEOUT_MS = 60_000;
const REMEMBERED_CALLS = 4;
let linkCount = 0;

export class Link {
  #id = ++linkCount;
  #machine;
  #terminal;
  #closed = false;
  #recent = [];
  /** Ends the call in flight, if there is one. */
  #abandon;

  constructor(machine) {
    this.#machine = machine;
  }

  /** Resolves with `{ result }` or `{ error }`. */
  async answer(name, args, previousNs) {
    this.#terminal?.account?.timings?.push({ name: this.#recent.at(-1), ms: previousNs / 1e6 });
    try {
      const result = await this.#call(name, args);
      return { result: this.#terminal?.account?.behaviour.exactNumbers ? result : withTails(result) };
    } catch (error) {
      const failure = error instanceof TerminalFailure ? new LastError(-1) : error;
      if (failure instanceof LastError) return { error: [failure.code, failure.message] };
      throw error;
    } finally {
      this.#recent = [...this.#recent, name].slice(-REMEMBERED_CALLS);
    }
  }

  close() {
    this.#closed = true;
    this.#abandon?.();
  }

  async #call(name, args) {
    if (name === 'initialize') return this.#initialize(args);
    if (name === 'shutdown') return (this.#terminal = undefined);

    const terminal = this.#terminal ?? fail(-10004);
    if (!terminal.running) fail(-10001);
    if (name === 'order_send') terminal.account?.sent.push({ ...args, link: this.#id, after: this.#recent });
    terminal.account?.meet(name);
    if (name === 'login') return this.#logIn(terminal, args);
    if (name === 'version') return [500, BUILD, '1 Apr 2026'];

    const { account } = terminal;
    const session = { terminal, account, paper: account?.paper };
    if (name === 'terminal_info') return this.#untilAbandoned(session, terminalInfo(session));
    return account ? this.#untilAbandoned(session, FUNCTIONS[name](session, args)) : fail(-6);
  }

  /** A call that hangs holds the terminal until its caller or the terminal dies. */
  async #untilAbandoned({ terminal, paper }, call) {
    try {
      return await new Promise((done, failed) => {
        this.#abandon = () => {
          failed(new LastError(-10002));
          paper?.interrupt();
        };
        terminal.onEnd.add(this.#abandon);
        Promise.resolve(call).then(done, failed);
      });
    } finally {
      terminal.onEnd.delete(this.#abandon);
      this.#abandon = undefined;
    }
  }

  async #initialize({ path, portable, timeout = DEFAULT_TIMEOUT_MS, ...credentials }) {
    const machine = this.#machine;
    const timeOut = () => sleep(timeout, undefined, { ref: false }).then(() => fail(-10005));
    this.#terminal = undefined;

    const exe = path && resolve(machine.system.ourPath(path));
    const named = machine.accounts.get(credentials.login);
    if (exe && named) machine.owners.set(exe, named);
    const own = exe ? await machine.reach(exe, portable, timeout) : machine.stranger();
    const owner = named ?? machine.owners.get(exe);
    owner?.meet('initialize');
    await owner?.whileHanging();
    if (this.#closed || !own.running) fail(-10005);

    const { wrongTerminal, noLinkAfterConfig } = owner?.behaviour ?? {};
    if (noLinkAfterConfig && own.configArgument) fail(-10005);
    const terminal = wrongTerminal ? (wrongTerminal.terminal ?? machine.stranger()) : own;
    if (credentials.login !== undefined) this.#logIn(terminal, credentials);
    else if (!terminal.account && terminal.socket) await timeOut();
    this.#terminal = terminal;
    return true;
  }

  #logIn(terminal, credentials) {
    const { wrongAccount } = this.#machine.accounts.get(credentials.login)?.behaviour ?? {};
    if (wrongAccount) terminal.enter(wrongAccount);
    else if (!terminal.logIn(credentials)) fail(-6);
    return true;
  }
}

async function terminalInfo(session) {
  const { terminal, account, paper } = session;
  // Any read of the paper broker waits for the thaw.
  if (account?.holds('frozen')) await paper.orders();
  const { connected, algoTrading, pythonApi } = permissions(session);
  return {
    connected,
    trade_allowed: algoTrading,
    tradeapi_disabled: !pythonApi,
    dlls_allowed: terminal.settings['Experts.AllowDllImport'] === '1',
    build: BUILD,
    maxbars: terminal.settings['Charts.MaxBars'],
    ping_last: 25_000,
    company: 'MetaQuotes Ltd.',
    name: 'MetaTrader 5',
    language: 'English',
    path: terminal.system.theirPath(terminal.folder),
    data_path: terminal.system.theirPath(terminal.dataFolder),
  };
}
