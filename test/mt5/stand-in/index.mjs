/**
 * A stand-in for MetaTrader 5: a terminal executable and a `MetaTrader5` module, as strict as the real ones, in front
 * of the paper broker. The broker runs in the caller's process, so never wait for a sidecar with a `...Sync` call.
 *
 *   const standIn = makeStandIn(folder);
 *   standIn.template, standIn.python   for MT5_TEMPLATE and MT5_PYTHON; `standIn.env` has both
 *   standIn.addTemplate(path)          one more installation
 *   standIn.launches                   every launch, as below
 *   standIn.terminals()                those that are running
 *   await standIn.stop()               ends every terminal, as the death of this process does too
 *
 *   const broker = standIn.addAccount({ ...all optional })
 *     login, server, password, investorPassword, mode ('demo', 'contest' or 'real'), behaviour (as below),
 *     utcOffsetHours   a fixed clock; by default New York's plus seven hours
 *     prices           quotes to hold, as { SYMBOL: [bid, ask] }; by default EURUSD at 1.1 and 1.1001
 *     marketWatch      the names in it after a log-in; by default EURUSD, GBPUSD, USDJPY and USDCHF
 *     shares           so many more symbols, from SHARE1 on, which are listed and have no prices
 *     history          what `pastTrades` of test/support/past-trades.mjs gives, in place of the first deposit
 *     and the paper settings: balance, margin_mode, filling, execution, symbol_suffix, large_tickets and so on
 *
 * The broker (all synchronous)
 *   credentials                        { login, server, password }. Assign to `broker.password` to change it.
 *   setPrice(symbol, bid, ask), releasePrice(symbol), inject(kind, { count, ms }), clearFaults()   as on paper
 *   fail(name, { code, count })        that function gives None with this last error: -1, until `clearFaults()`
 *   paper.transfer(type, amount)       a deposit, a bonus, or any other deal that only moves money
 *   maintenance(reason?)               logs the terminal out and fails every log-in, until the function returned is called
 *   paper                              the account's PaperTerminal, to read or trade behind the host's back
 *
 * What has happened
 *   sends()                            requests that reached the broker
 *   sent                               what each `order_send` was given, with 64-bit numbers as strings, and also
 *                                      `link` (a number for each Python process) and `after` (its last few calls)
 *   calls(name)                        how often that function was called
 *   mostSymbolsListed                  by one call of `symbols_get`
 *   mostHistoryListed                  by one call of `history_deals_get` or `history_orders_get` with a range
 *   loginAttempts                      those that reached the server, from an ini file or from Python
 *   launches                           { exe, args, pid, atMs, settings: { 'Experts.Enabled': '1', ... },
 *                                      by: 'host' | 'initialize' | 'update', hasSavedLogins (accounts.dat is there),
 *                                      refused (one was already running from that folder) }
 *   terminal                           the running one, if any: { pid, exe, folder, watch }
 *
 * The terminal, now
 *   crash()                            SIGKILL
 *   selfUpdate(afterMs?)               exits with 0. The new process comes then, or on calling the function returned.
 *   switchTo(otherBroker)              somebody logs it in to another account
 *
 * The terminal, from now on: behave({ ... })
 *   algoTradingOff, pythonApiOff, expertsBarred
 *   hangInInitialize                   whatever its time-out, until this is set to false
 *   wrongTerminal                      `initialize` attaches to a foreign one (true), or to that of another broker
 *   wrongAccount                       another broker, on which a log-in from Python lands while reporting success
 *   serverDown                         -6, with `no connection` in the journal
 *   unknownServer                      -6, with `Invalid account` from MetaQuotes-Demo. So does a server that no account
 *                                      has, or a copy without servers.dat.
 *   journalLateMs                      each line of the journal is written so much later, or never if the terminal ends
 *   exactNumbers                       without it, every fraction comes back with a binary tail
 *   noLinkAfterConfig                  `initialize` gives -10005 if the terminal was launched with /config
 *   crashOnLaunch
 *   updateOnLaunchMs                   the next launch exits with 0, and a new process comes so much later
 *   beforeCall                         a function, called with the name of each call before it is served
 */
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { BrokerAccount } from './account.mjs';
import { installPython, installTerminal } from './install.mjs';
import { Link } from './link.mjs';
import { LINUX } from './linux.mjs';
import { Machine } from './machine.mjs';

const FIRST_LOGIN = 7_000_001;

export function makeStandIn(folder) {
  mkdirSync(folder, { recursive: true });
  const address = join(folder, 'mt5.sock');
  return assemble(folder, LINUX, createServer().listen(address), address);
}

/** For programs that run on another system than this process, and have no Unix sockets. */
export async function makeStandInFor(system, folder) {
  const server = createServer({ noDelay: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return assemble(folder, system, server, server.address().port);
}

function assemble(folder, system, server, address) {
  const template = installTerminal(system, join(folder, 'template'), address);
  const python = installPython(system, join(folder, 'python'), address);

  const machine = new Machine(system);
  const sockets = new Set();
  server.unref().on('connection', (socket) => {
    sockets.add(socket.unref().on('close', () => sockets.delete(socket)));
    serve(socket, machine);
  });

  return {
    template,
    python,
    env: { MT5_TEMPLATE: system.theirPath(template), MT5_PYTHON: system.theirPath(python) },
    launches: machine.launches,
    terminals: () => [...machine.terminals.values()],
    addTemplate: (path) => installTerminal(system, path, address),

    addAccount(options = {}) {
      const login = options.login ?? FIRST_LOGIN + machine.accounts.size;
      const account = new BrokerAccount(machine, join(folder, 'books'), {
        server: 'StandIn-Demo',
        password: `master-${login}-Pw!`,
        investorPassword: `investor-${login}-Pw!`,
        mode: 'demo',
        ...options,
        login,
      });
      machine.accounts.set(String(login), account);
      return account;
    },

    async stop() {
      if (!server.listening) return;
      server.close();
      machine.stop();
      for (const socket of sockets) socket.destroy();
      await Promise.all([...machine.accounts.values()].map((account) => account.close()));
    },
  };
}

/** A terminal sends one line and waits. A Python process sends a line for each call, and waits for its answer. */
function serve(socket, machine) {
  const link = new Link(machine);
  let text = '';
  socket.on('error', () => {}); // A killed process resets its socket; 'close' follows.
  socket.on('close', () => link.close());
  socket.setEncoding('utf8').on('data', async (chunk) => {
    text += chunk;
    if (!text.endsWith('\n')) return;
    const [name, args, previousNs] = JSON.parse(text);
    text = '';
    if (name === 'launch') machine.launched(args, socket);
    else socket.write(`${JSON.stringify(await link.answer(name, args, previousNs))}\n`);
  });
}
