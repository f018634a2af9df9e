/** The paper broker's records with MT5's numbers. The tables are its own, so that a slip in the driver's shows. */
const numbered = (names) => names.split(' ');
const ACTIONS = { 1: 'deal', 5: 'pending', 6: 'sltp', 7: 'modify', 8: 'remove', 10: 'close_by' };
const TYPES = numbered('buy sell buy_limit sell_limit buy_stop sell_stop buy_stop_limit sell_stop_limit close_by');
const FILLINGS = numbered('fok ioc return boc');
const TIMES = numbered('gtc day specified specified_day');
const STATES = numbered('started placed canceled partial filled rejected expired');
const DEAL_TYPES = {
  buy: 0,
  sell: 1,
  balance: 2,
  credit: 3,
  bonus: 6,
  so_compensation: 19,
  so_compensation_credit: 20,
};
const ENTRIES = numbered('in out inout out_by');
const REASONS = numbered('client mobile web expert sl tp so');
export const SIDES = numbered('buy sell');
export const MARGIN_MODES = numbered('netting exchange hedging');
export const ACCOUNT_MODES = numbered('demo contest real');
export const TIMEFRAMES = Object.fromEntries([
  ...[1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30].map((minutes) => [minutes, `M${minutes}`]),
  ...[1, 2, 3, 4, 6, 8, 12].map((hours) => [16384 + hours, `H${hours}`]),
  [16408, 'D1'],
  [32769, 'W1'],
  [49153, 'MN1'],
]);

const seconds = (ms) => Math.floor(ms / 1000);

/**
 * Every fraction in a result, moved to the neighbouring double: 1.10024 becomes 1.1002399999999999. One that ends in
 * an even digit goes down, and the others up. A real terminal does this to some numbers only.
 */
export function withTails(value) {
  if (Array.isArray(value)) return value.map(withTails);
  if (value && typeof value === 'object') {
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withTails(each)]));
  }
  if (!Number.isFinite(value) || Number.isInteger(value)) return value;
  const double = Float64Array.of(value);
  new BigInt64Array(double.buffer)[0] += /[02468]$/.test(String(value)) ? -1n : 1n;
  return double[0];
}

/** A key that is left out counts as 0 or empty. Undefined if a number means nothing to MT5. */
export function paperRequest({ action = 0, type = 0, type_filling = 0, type_time = 0, ...rest }) {
  const named = {
    action: ACTIONS[action],
    type: TYPES[type],
    type_filling: FILLINGS[type_filling],
    type_time: TIMES[type_time],
  };
  if (Object.values(named).includes(undefined)) return undefined;
  const numbers = { volume: 0, price: 0, stoplimit: 0, sl: 0, tp: 0, deviation: 0, expiration: 0 };
  const tickets = { order: '0', position: '0', position_by: '0', magic: '0' };
  return { symbol: '', comment: '', ...numbers, ...tickets, ...rest, ...named };
}

export const positionRow = (position) => ({
  ...position,
  type: SIDES.indexOf(position.type),
  reason: REASONS.indexOf('expert'),
  time: seconds(position.time_msc),
  time_update: seconds(position.time_update_msc),
});

export const orderRow = (order) => ({
  ...order,
  type: TYPES.indexOf(order.type),
  type_time: TIMES.indexOf(order.type_time),
  type_filling: SIDES.includes(order.type) ? 0 : FILLINGS.indexOf('return'),
  state: STATES.indexOf(order.state),
  reason: REASONS.indexOf(order.reason),
  time_setup: seconds(order.time_setup_msc),
  time_done: seconds(order.time_done_msc),
});

export const dealRow = (deal) => ({
  ...deal,
  type: DEAL_TYPES[deal.type],
  entry: ENTRIES.indexOf(deal.entry),
  reason: REASONS.indexOf(deal.reason),
  time: seconds(deal.time_msc),
});

export const tickRow = (tick) => ({ ...tick, time: seconds(tick.time_msc) });

/** Gold's is a tenth of the truth, as on MetaQuotes-Demo, and the index has none. */
function statedTickValue({ name = '' }, value) {
  if (name.startsWith('US500')) return 0;
  return name.startsWith('XAUUSD') ? value / 10 : value;
}

/** `tick` is left out for a symbol outside Market Watch. */
export const symbolRow = (spec, tick) => ({
  ...spec,
  select: tick !== undefined,
  visible: tick !== undefined,
  ...(tick && { bid: tick.bid, ask: tick.ask, time: seconds(tick.time_msc) }),
  spread: tick ? Math.round((tick.ask - tick.bid) / spec.point) : 0,
  trade_calc_mode: spec.calc_mode,
  trade_exemode: spec.execution_mode,
  trade_stops_level: spec.stops_level,
  trade_freeze_level: spec.freeze_level,
  trade_tick_size: spec.tick_size,
  trade_tick_value: statedTickValue(spec, spec.tick_value),
  trade_tick_value_profit: statedTickValue(spec, spec.tick_value),
  trade_tick_value_loss: statedTickValue(spec, spec.tick_value_loss),
  trade_contract_size: spec.contract_size,
  margin_hedged: spec.contract_size,
});
