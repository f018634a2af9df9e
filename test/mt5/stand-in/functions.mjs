/** The package's functions that need a log-in. Each takes the attached terminal with its account, and the arguments. */
import { fail } from './errors.mjs';
import * as mt5 from './numbers.mjs';

const ALL_TIME = { fromS: 0, toS: 2 ** 40 };
const ZERO_TICK = { bid: 0, ask: 0, time_msc: 0 };
const MAX_BARS_AT_ONCE = 100_000;
const SHARE = {
  description: 'A listed company, Inc.',
  path: 'Shares',
  digits: 2,
  point: 0.01,
  calc_mode: 32,
  currency_base: 'USD',
  currency_profit: 'USD',
  currency_margin: 'USD',
  contract_size: 1,
  tick_size: 0.01,
  tick_value: 0,
  tick_value_loss: 0,
  volume_min: 1,
  volume_max: 1000,
  volume_step: 1,
  trade_mode: 4,
  execution_mode: 3,
  stops_level: 0,
  freeze_level: 0,
};
let requestCount = 0;

/** Whether a name is in the group. Masks apply in order: a later one overrules an earlier one. */
function inGroup(group = '*') {
  const masks = group.split(',').map((entry) => {
    const [, not, mask] = /^\s*(!?)(.*?)\s*$/.exec(entry);
    return { includes: !not, pattern: new RegExp(`^${mask.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`) };
  });
  return (symbol) => masks.findLast(({ pattern }) => pattern.test(symbol))?.includes ?? false;
}

function filtered(records, { symbol, group, ticket }) {
  if (symbol !== undefined) return records.filter((record) => record.symbol === symbol);
  if (ticket !== undefined) return records.filter((record) => record.ticket === ticket);
  return group === undefined ? records : records.filter((record) => inGroup(group)(record.symbol));
}

/** `ticket=` is an order's ticket, also when deals are asked for. */
async function history(account, read, { from, to, group, ticket, position }, orderOf) {
  if (position !== undefined) return read({ position });
  if (ticket !== undefined) return (await read(ALL_TIME)).filter((record) => orderOf(record) === ticket);
  const records = filtered(await read({ fromS: from, toS: to }), { group });
  account.mostHistoryListed = Math.max(account.mostHistoryListed, records.length);
  return records;
}

async function symbolInfo({ terminal, paper }, spec) {
  return mt5.symbolRow(spec, terminal.watch.has(spec.name) ? await paper.tick(spec.name) : undefined);
}

function bars({ terminal, paper }, { symbol, timeframe }, count, toS) {
  if (!mt5.TIMEFRAMES[timeframe] || count > MAX_BARS_AT_ONCE) fail(-2);
  const kept = Math.min(count, Number(terminal.settings['Charts.MaxBars']));
  return paper.candles(symbol, { timeframe: mt5.TIMEFRAMES[timeframe], count: kept, toS });
}

function prospect({ type, symbol, volume }, price) {
  return { side: mt5.SIDES[type] ?? fail(-2), symbol, volume, price };
}

export function permissions({ terminal, account }) {
  const { algoTradingOff, pythonApiOff, expertsBarred } = account?.behaviour ?? {};
  return {
    connected: account?.paper.state.status === 'connected',
    algoTrading: terminal.algoTrading && !algoTradingOff && !account?.holds('algo_trading_off'),
    pythonApi: terminal.settings['Experts.Api'] !== '1' && !pythonApiOff,
    master: !terminal.investor && !account?.holds('investor_login'),
    experts: !expertsBarred,
  };
}

/** The answer to a request that does not get as far as the broker's books. */
function refusal(session, request) {
  const { connected, algoTrading, pythonApi, master, experts } = permissions(session);
  if (!algoTrading || !pythonApi) return { retcode: 10027, comment: 'AutoTrading disabled by client' };
  if (!connected) return { retcode: 10031, comment: 'No connection' };
  if (!master) return { retcode: 10017, comment: 'Trade disabled' };
  if (!experts) return { retcode: 10026, comment: 'AutoTrading disabled by server' };
  return request ? undefined : { retcode: 10013, comment: 'Invalid request' };
}

export const FUNCTIONS = {
  async account_info(session) {
    const { terminal, account, paper } = session;
    const { connected, master, experts } = permissions(session);
    // A terminal that has lost its broker goes on showing what it last knew.
    if (connected) terminal.lastInfo = await paper.account();
    const info = terminal.lastInfo ?? fail(-1);
    return {
      ...info,
      login: String(BigInt(account.login) + (account.holds('wrong_account') ? 1n : 0n)),
      server: account.server,
      name: 'A. Trader',
      company: 'Stand-in Ltd.',
      trade_mode: mt5.ACCOUNT_MODES.indexOf(account.mode),
      margin_mode: mt5.MARGIN_MODES.indexOf(info.margin_mode),
      trade_allowed: master,
      trade_expert: experts,
      profit: info.equity - info.balance - info.credit,
      margin_level: info.margin && (info.equity / info.margin) * 100,
      margin_so_call: 100,
      margin_so_so: 50,
    };
  },

  async symbols_get(session, { group }) {
    const isWanted = inGroup(group);
    const specs = (await session.paper.symbols()).filter(({ name }) => isWanted(name));
    const rows = await Promise.all(specs.map((spec) => symbolInfo(session, spec)));
    const { account } = session;
    const shares = [...account.shares].filter(isWanted);
    account.mostSymbolsListed = Math.max(account.mostSymbolsListed, rows.length + shares.length);
    return { rows, share: mt5.symbolRow(SHARE), shares };
  },

  async symbol_info(session, { symbol }) {
    if (session.account.shares.has(symbol)) return mt5.symbolRow({ ...SHARE, name: symbol });
    return symbolInfo(session, (await session.paper.symbol(symbol)) ?? fail(-4));
  },

  async symbol_info_tick({ terminal, paper }, { symbol }) {
    const emptyReads = terminal.watch.get(symbol) ?? fail(-4);
    if (emptyReads === 0) return mt5.tickRow(await paper.tick(symbol));
    terminal.watch.set(symbol, emptyReads - 1);
    return emptyReads > 1 ? fail(-4) : ZERO_TICK;
  },

  async symbol_select({ terminal, paper }, { symbol, enable = true }) {
    if (!(await paper.symbol(symbol))) fail(-1);
    if (enable) {
      // Its first tick is None and its second is zeros.
      if (!terminal.watch.has(symbol)) terminal.watch.set(symbol, 2);
    } else {
      if ((await paper.positions(symbol)).length > 0) fail(-1);
      terminal.watch.delete(symbol);
    }
    return true;
  },

  order_check(session, given) {
    const request = mt5.paperRequest(given);
    return refusal(session, request) ?? session.paper.check(request);
  },

  async order_send(session, given) {
    const request = mt5.paperRequest(given);
    const refused = refusal(session, request);
    if (refused) return refused;
    const reply = await session.paper.send(request);
    return reply.kind === 'answered' ? { ...reply.result, request_id: ++requestCount } : fail(-10005);
  },

  order_calc_profit: async ({ paper }, deal) => (await paper.profit(prospect(deal, deal.open), deal.close)) ?? fail(-2),
  order_calc_margin: async ({ paper }, deal) => (await paper.margin(prospect(deal, deal.price))) ?? fail(-2),

  positions_get: async ({ paper }, filter) => filtered(await paper.positions(), filter).map(mt5.positionRow),
  orders_get: async ({ paper }, filter) => filtered(await paper.orders(), filter).map(mt5.orderRow),

  async history_orders_get({ account, paper }, query) {
    return (await history(account, paper.historyOrders.bind(paper), query, (order) => order.ticket)).map(mt5.orderRow);
  },
  async history_deals_get({ account, paper }, query) {
    return (await history(account, paper.historyDeals.bind(paper), query, (deal) => deal.order)).map(mt5.dealRow);
  },
  history_orders_total: async ({ paper }, { from, to }) => (await paper.historyOrders({ fromS: from, toS: to })).length,
  history_deals_total: async ({ paper }, { from, to }) => (await paper.historyDeals({ fromS: from, toS: to })).length,

  copy_rates_from: (session, chart) => bars(session, chart, chart.count, chart.date),
  async copy_rates_from_pos(session, chart) {
    const all = await bars(session, chart, chart.start + chart.count);
    return all.slice(0, Math.max(0, all.length - chart.start));
  },
  async copy_rates_range(session, chart) {
    // No bar is shorter than its timeframe's number in minutes, or, from H1 up, than an hour.
    const count = Math.ceil(Math.max(0, chart.to - chart.from) / 60 / Math.min(chart.timeframe, 60)) + 1;
    return (await bars(session, chart, count, chart.to)).filter(({ time }) => time >= chart.from);
  },
};
