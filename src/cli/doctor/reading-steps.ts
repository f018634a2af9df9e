/** The part of the contract that sends nothing to the broker. */
import { Clock } from '../../clock/clock.js';
import { errorCode } from '../../platform/log.js';
import { lossPerLotByTicks } from '../../trading/sizing.js';
import { Breach, demand, type Step, type Trial } from './trial.js';

const MAJORS = ['EURUSD', 'GBPUSD', 'USDJPY', 'XAUUSD', 'BTCUSD'];
const FRESH_MS = 5 * 60_000;
const DAY_MS = 24 * 3_600_000;

export const READING_STEPS: Step[] = [
  { name: 'Account', run: readAccount },
  { name: 'Symbols', run: chooseSymbol },
  { name: 'Unknown symbol', run: askForUnknownSymbol },
  { name: 'Price', run: readPrice },
  { name: 'Candles', run: readCandles },
  { name: 'Profit and margin', run: size },
  { name: 'Dry run', run: dryRun },
  { name: 'History and log', run: readRecords },
];

async function readAccount(trial: Trial) {
  const broker = (trial.broker = await trial.call('get_account'));
  const { status, causes, detail, trade_mode } = broker;
  demand(broker.connected, `It is ${status}.`, detail ?? 'Start it with `fillgate accounts start`.');
  if (trial.asked.trade) {
    const refusal = `This is no demo account: the broker calls it ${trade_mode ?? 'nothing known'}. Nothing was traded.`;
    demand(trade_mode === 'demo', refusal, 'Connect a demo account of the same broker, or leave out --trade.');
    demand(!broker.kill_switch.engaged, 'Its kill switch is engaged.', 'Lift it with `fillgate kill-switch lift`.');
    demand(broker.trade_allowed, `It may not trade. ${causes.join(', ')}`.trim(), detail ?? undefined);
  }
  demand(broker.balance !== null && broker.currency, 'The terminal reports no balance.');
  return 'Connected, and it reports a balance.';
}

async function chooseSymbol(trial: Trial) {
  const all = await trial.call('list_symbols');
  const positions = await trial.call('list_positions');
  const orders = await trial.call('list_pending_orders');
  // With netting a trade would join another's position, and under FIFO it could not close before it.
  const mingles = trial.asked.trade && (!trial.isHedging || trial.broker?.fifo_close);
  const taken = new Set(mingles ? [...positions, ...orders].map(({ symbol }) => symbol) : []);

  const tradable = all.filter(({ name, trading }) => trading === 'full' && !taken.has(name)).map(({ name }) => name);
  const symbol =
    trial.asked.symbol?.trim() ?? MAJORS.flatMap((major) => tradable.filter((name) => name.includes(major)))[0];
  const fix = 'Name another with --symbol.';
  demand(symbol !== undefined, `None of ${MAJORS.join(', ')} is free to trade.`, fix);
  demand(!taken.has(symbol), `${symbol} has a position or an order, which a trade here would disturb.`, fix);

  trial.chosen = await trial.call('get_symbol', { symbol });
  demand(trial.symbol.volume_min > 0 && trial.symbol.tick_size > 0, `${symbol} has no least volume or tick size.`, fix);
  return `${all.length} are listed, with ${positions.length} positions and ${orders.length} orders. Using ${symbol}.`;
}

async function askForUnknownSymbol(trial: Trial) {
  try {
    await trial.call('get_symbol', { symbol: `NONE${trial.magic}` });
  } catch (error) {
    if (errorCode(error) === 'no_such_symbol') return 'It is refused by name.';
    throw error;
  }
  throw new Breach('The terminal described a symbol that does not exist.');
}

async function readPrice(trial: Trial) {
  const { bid, ask, time_msc, time_utc } = await trial.read('get_tick');
  demand(bid > 0 && ask >= bid, `The quote is ${bid} / ${ask}.`);
  const fix = 'Try when the market is open. If it is, connect the account again with --zone.';
  if (time_utc === null) return { detail: "There is a quote, but the broker's clock has not been measured.", fix };
  const leadHours = (time_msc - Date.parse(time_utc)) / 3_600_000;
  const detail = `${bid} / ${ask} at ${time_utc}, on a clock of UTC${leadHours < 0 ? '' : '+'}${leadHours}.`;
  return Math.abs(Clock.nowMs() - Date.parse(time_utc)) < FRESH_MS
    ? detail
    : { detail: `${detail} That is not now.`, fix };
}

async function readCandles(trial: Trial) {
  const candles = await trial.read('get_candles', { timeframe: 'M5', limit: 10 });
  demand(candles.length > 0, 'There are none.');
  for (const [index, { time, open, high, low, close }] of candles.entries()) {
    demand(time > (candles[index - 1]?.time ?? 0), 'They are not in order.');
    demand(
      low > 0 && low <= Math.min(open, close) && high >= Math.max(open, close),
      `The one at ${time} is malformed.`,
    );
  }
  return `${candles.length} of five minutes, in order.`;
}

async function size(trial: Trial) {
  const [price, sl] = [await trial.priceAway(0), await trial.priceAway(-1)];
  const byTicks = lossPerLotByTicks(price, sl, { ...trial.symbol, tick_value_loss: trial.symbol.tick_value });
  demand(byTicks > 0, 'The symbol has no tick value.');
  const risk_amount = Math.ceil(3 * byTicks * trial.symbol.volume_min);
  const { loss_per_lot, margin } = await trial.read('size_order', { side: 'buy', price, sl, risk_amount });
  demand(margin !== null, 'The terminal cannot work out the margin.');
  const detail = `A lot loses ${loss_per_lot} from ${price} to ${sl}.`;
  if (Math.abs(loss_per_lot / byTicks - 1) < 0.1) return detail;
  return { detail: `${detail} Its tick value makes that ${byTicks}.`, fix: 'Check sizes on this symbol by hand.' };
}

async function dryRun(trial: Trial) {
  const check = async (fields?: object) => (await trial.call('check_order', trial.order('buy', fields))).result;
  demand(!(await check({ volume: trial.symbol.volume_min / 2 })).passed, 'It passed half the least volume.');
  const { passed, retcode, retcode_name } = await check();
  if (passed) return 'It passes the least volume, and refuses half of that.';
  const detail = `It refuses the least volume: ${retcode} ${retcode_name}.`;
  return { detail, fix: 'Check the balance, and that this symbol can be traded now.' };
}

async function readRecords(trial: Trial) {
  const lastDay = { from: new Date(Clock.nowMs() - DAY_MS).toISOString(), to: Clock.now().toISOString() };
  const deals = await trial.read('list_history_deals', lastDay);
  const orders = await trial.read('list_history_orders', lastDay);
  const { lines } = await trial.call('get_account_logs');
  return `${deals.length} deals and ${orders.length} orders in the last day, and ${lines.length} lines of log.`;
}
