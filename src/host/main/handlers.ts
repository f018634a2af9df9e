import { Clock } from '../../clock/clock.js';
import type { Hello, HostTime } from '../../protocol/methods.js';
import type { Accounts } from '../core/accounts.js';
import { checkIntent, readHistory, readQuotes, readSurvey, readSymbol, readTick } from '../core/reads.js';
import type { Journal } from '../journal/journal.js';
import { journalFindings } from '../journal/trouble.js';
import type { Handlers } from '../server/rpc.js';
import type { Drivers } from './drivers.js';

type About = Pick<Hello, 'journal' | 'boot' | 'version' | 'platform'>;

/** Which part of the host answers each method of the protocol. */
export function createHandlers(accounts: Accounts, drivers: Drivers, journal: Journal, about: About): Handlers {
  return {
    hello: () => ({ ...about, ...timeNow(), drivers: drivers.names, accounts: accounts.states() }),
    ping: timeNow,
    checkup: async () => [...(await drivers.checkUp()), ...journalFindings(journal.trouble)],

    start: (params) => accounts.start(params),
    stop: ({ account, generation }) => accounts.get(account).lifecycle.stop(generation),
    release: async ({ account, generation }) => {
      await accounts.release(account, generation);
      return null;
    },
    logs: ({ account, lines }) => accounts.logs(account, lines),
    report: ({ account }) => accounts.report(account),

    positions: ({ account }) => accounts.read(account, ({ terminal }) => terminal.positions()),
    orders: ({ account }) => accounts.read(account, ({ terminal }) => terminal.orders()),
    historyOrders: ({ account, query }) =>
      accounts.read(account, ({ terminal }) => readHistory(terminal.historyOrders(query))),
    historyDeals: ({ account, query }) =>
      accounts.read(account, ({ terminal }) => readHistory(terminal.historyDeals(query))),
    symbols: ({ account, like }) => accounts.read(account, ({ terminal }) => terminal.symbols(like)),
    symbol: ({ account, symbol }) => accounts.read(account, (run) => readSymbol(run, symbol)),
    tick: ({ account, symbol }) => accounts.read(account, (run) => readTick(run, symbol)),
    candles: ({ account, symbol, query }) => accounts.read(account, ({ terminal }) => terminal.candles(symbol, query)),
    profit: ({ account, closePrice, ...deal }) =>
      accounts.read(account, ({ terminal }) => terminal.profit(deal, closePrice)),
    margin: ({ account, ...deal }) => accounts.read(account, ({ terminal }) => terminal.margin(deal)),
    check: ({ account, intent }) => accounts.read(account, (run) => checkIntent(run, intent)),

    survey: ({ account, symbol }) => accounts.read(account, (run) => readSurvey(run, symbol)),
    quotes: ({ account, symbols }) => accounts.read(account, (run) => readQuotes(run, symbols)),
    follow: async ({ account, ...parts }, gateway) => {
      await accounts.get(account).sampler.follow(gateway, parts);
      return null;
    },
    unfollow: ({ account }, gateway) => {
      accounts.get(account).sampler.unfollow(gateway);
      return null;
    },

    send: (frame) => accounts.get(frame.account).sends.send(frame),
    inquire: ({ account, request }) => accounts.get(account).sends.inquire(request),
    abandon: ({ account, request }) => {
      accounts.get(account).sends.abandon(request);
      return null;
    },
    fence: async ({ account, epoch, graceMs }) => {
      await accounts.get(account).sends.fence(epoch, graceMs);
      return null;
    },
    lift: async ({ account, epoch }) => {
      await accounts.get(account).sends.lift(epoch);
      return null;
    },
    recall: () => accounts.recall(),
    sent: ({ account, after }) => accounts.sentAfter(account, after),
    forget: async ({ account, requests }) => {
      await accounts.get(account).sends.forget(requests);
      return null;
    },

    paperState: ({ account }) => drivers.paperTerminal(account).paperState(),
    paperPrice: ({ account, symbol, quote }) => {
      const terminal = drivers.paperTerminal(account);
      terminal.setPrice(symbol, quote);
      return terminal.paperState();
    },
    paperQuotes: ({ feed, quotes }) => {
      drivers.relay(feed, quotes);
      return null;
    },
    paperFault: ({ account, fault }) => {
      const terminal = drivers.paperTerminal(account);
      terminal.setFault(fault);
      return terminal.paperState();
    },
    paperTransfer: ({ account, kind, amount }) => {
      const terminal = drivers.paperTerminal(account);
      terminal.transfer(kind, amount);
      return terminal.paperState();
    },
    paperRollover: ({ account, nights }) => {
      const terminal = drivers.paperTerminal(account);
      terminal.chargeSwap(nights);
      return terminal.paperState();
    },
    paperManual: ({ account, trade }) => {
      const terminal = drivers.paperTerminal(account);
      return { ...terminal.tradeByHand(trade), ...terminal.paperState() };
    },
  };
}

function timeNow(): HostTime {
  return { nowMs: Clock.nowMs(), uptimeMs: Clock.monotonicMs() };
}
