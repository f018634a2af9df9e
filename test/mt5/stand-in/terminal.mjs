/** One running terminal: its settings, its journal, its log-in and its Market Watch. */
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

const BOM = '\ufeff';
const DEFAULTS = { 'Experts.Enabled': '0', 'Experts.Account': '1', 'Experts.Api': '0', 'Charts.MaxBars': '100000' };
const FALLBACK_SERVER = 'MetaQuotes-Demo';
export const BUILD = 5735;

/** As `{ 'Section.Key': value }`. Like the terminal, it says nothing about a bad path or encoding. */
export function readIni(path) {
  const text = existsSync(path) ? readFileSync(path, 'utf16le') : '';
  if (!text.startsWith(BOM) || text.includes(BOM, 1) || /(?<!\r)\n/.test(text)) return {};
  const settings = {};
  let section;
  for (const line of text.slice(1).split('\r\n')) {
    section = /^\[(.+)\]$/.exec(line)?.[1] ?? section;
    const [, key, value] = /^(\w+)=(.*)$/.exec(line) ?? [];
    if (key) settings[`${section}.${key}`] = value;
  }
  return settings;
}

export class Terminal {
  running = true;
  /** The broker account that it is logged in to. */
  account;
  investor = false;
  /** For each symbol in Market Watch, how many reads of its tick are still to come up empty. */
  watch = new Map();
  /** Called when it ends. */
  onEnd = new Set();
  #password;
  #machine;
  #lateLines = new Set();

  /** Without `socket` it is some other installation on the machine, of which only the API shows. */
  constructor({ exe, args, pid, cwd }, machine, socket) {
    const { accounts, system } = (this.#machine = machine);
    Object.assign(this, { exe, args, pid, accounts, system, socket, folder: dirname(exe) });
    this.dataFolder = args.includes('/portable') ? this.folder : join(this.folder, 'AppData', 'MetaQuotes', 'Terminal');
    this.configArgument = args.find((arg) => arg.startsWith('/config:'))?.slice('/config:'.length);
    // Windows gets an argument with a space in quotes, and the terminal takes the closing one for part of the path.
    this.isConfigQuoted = /\s/.test(this.configArgument ?? '');
    const readsConfig = this.configArgument && !this.isConfigQuoted;
    this.settings = {
      ...DEFAULTS,
      ...readIni(join(this.dataFolder, 'Config', 'common.ini')),
      ...(readsConfig && readIni(resolve(cwd, system.ourPath(this.configArgument)))),
    };
    this.algoTrading = !socket || this.settings['Experts.Enabled'] === '1';
    this.hasSavedLogins = existsSync(join(this.dataFolder, 'Config', 'accounts.dat'));
  }

  start() {
    this.#journal('Terminal', `MetaTrader 5 x64 build ${BUILD} started for MetaQuotes Ltd.`);
    if (this.isConfigQuoted) this.#journal('Terminal', `cannot load config "${this.configArgument}""`);
    const [login, password, server] = ['Login', 'Password', 'Server'].map((key) => this.settings[`Common.${key}`]);
    if (login && password) this.logIn({ login, password, server });
  }

  /** Whether it is logged in afterwards. */
  logIn({ login, password = this.#password, server = this.account?.server }) {
    const account = this.accounts.get(login);
    if (account && account === this.account && password === this.#password && server === account.server) return true;

    const previous = this.account;
    this.account = undefined;
    const listed = !this.socket || existsSync(join(this.dataFolder, 'Config', 'servers.dat'));
    const known = [...this.accounts.values()].some((other) => other.server === server);
    if (!listed || !known || account?.behaviour.unknownServer) {
      return this.#refuse(login, FALLBACK_SERVER, 'Invalid account');
    }
    if (account?.behaviour.serverDown) {
      this.#journal('Network', `'${login}': no connection to ${server}`);
      return false;
    }
    if (account) account.loginAttempts++;
    if (account?.maintenanceReason) return this.#refuse(login, server, account.maintenanceReason);
    if (account?.server !== server || !password || ![account.password, account.investorPassword].includes(password)) {
      return this.#refuse(login, server, 'Invalid account');
    }
    if (previous && previous !== account && this.settings['Experts.Account'] !== '0') this.algoTrading = false;
    this.enter(account, password);
    return true;
  }

  /** The broker has dropped it. It tries once to get back in, and then waits to be told. */
  reconnect() {
    const { login, server } = this.account;
    this.account = undefined;
    this.logIn({ login: String(login), server });
  }

  enter(account, password = account.password) {
    this.account = account;
    this.#password = password;
    this.investor = password !== account.password;
    this.watch = new Map(account.marketWatch.map((symbol) => [symbol, 0]));
    this.#journal('Network', `'${account.login}': authorized on ${account.server} through Access Server 1`);
    this.#journal('Network', `'${account.login}': terminal synchronized with Stand-in Ltd.`);
  }

  /** The process, if it is still there, exits with 0. */
  end() {
    this.running = false;
    for (const timer of this.#lateLines) clearTimeout(timer);
    this.socket?.destroy();
    for (const listener of this.onEnd) listener();
    this.onEnd.clear();
  }

  kill() {
    if (this.running) this.system.kill(this);
    this.end();
  }

  #refuse(login, server, reason) {
    this.#journal('Network', `'${login}': authorization on ${server} failed (${reason})`);
    return false;
  }

  #journal(source, message) {
    const now = new Date();
    const lateMs = this.#machine.owners.get(this.exe)?.behaviour.journalLateMs;
    const write = () => this.#write(now, source, message);
    if (lateMs) this.#lateLines.add(setTimeout(write, lateMs).unref());
    else write();
  }

  #write(at, source, message) {
    if (!this.socket || !existsSync(this.folder)) return;
    const local = new Date(at - at.getTimezoneOffset() * 60_000).toISOString();
    const path = join(this.dataFolder, 'logs', `${local.slice(0, 10).replaceAll('-', '')}.log`);
    mkdirSync(dirname(path), { recursive: true });
    const line = `KO\t0\t${local.slice(11, 23)}\t${source}\t${message}\r\n`;
    appendFileSync(path, existsSync(path) ? line : BOM + line, 'utf16le');
  }
}
