/** The other tests of the driver prove nothing if the stand-in lets a sidecar's mistakes pass. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { eventually } from '../support/eventually.mjs';
import { makeScratch } from '../support/scratch.mjs';
import { makeStandIn } from './stand-in/index.mjs';

const INI = '[Experts]\r\nEnabled=1\r\n';
const WELL_ENCODED = Buffer.from(`\ufeff${INI}`, 'utf16le');

async function setUp(ini = WELL_ENCODED) {
  const scratch = makeScratch();
  const standIn = makeStandIn(scratch.path);
  onTestFinished(() => standIn.stop().finally(scratch.remove));
  const broker = standIn.addAccount({ utcOffsetHours: 3 });
  const [exe, iniPath] = [join(standIn.template, 'terminal64.exe'), join(scratch.path, 'start.ini')];
  writeFileSync(iniPath, ini);
  const launch = () => once(spawn(exe, ['/portable', `/config:${iniPath}`]), 'exit');
  const exited = launch();
  await eventually(() => expect(standIn.terminals()).toHaveLength(1));

  /** Each Python expression's value, or its last error if that is None, or the name of what it raised. */
  async function evaluate(expressions: string[]) {
    const source = `
import json, time, MetaTrader5 as mt5
assert mt5.initialize(${JSON.stringify(exe)}, portable=True, **${JSON.stringify(broker.credentials)})
buy = dict(action=1, symbol="EURUSD", volume=1.0)
def outcome(expression):
    try:
        value = eval(expression)
    except Exception as error:
        return type(error).__name__
    return mt5.last_error() if value is None else value
print(json.dumps({expression: outcome(expression) for expression in ${JSON.stringify(expressions)}}))`;
    return JSON.parse((await promisify(execFile)(standIn.python, ['-c', source])).stdout);
  }
  const expectOutcomes = async (expected) => expect(await evaluate(Object.keys(expected))).toEqual(expected);
  return { standIn, broker, launch, exited, expectOutcomes };
}

it('refuses what the real package refuses, and sends none of it', async () => {
  const { broker, expectOutcomes } = await setUp();
  const invalid = (key: string) => [-2, `Invalid "${key}" argument`];
  const refused = [-2, expect.any(String)];
  await expectOutcomes({
    'mt5.order_send({**buy, "volume": 1})': invalid('volume'),
    'mt5.order_send({**buy, "sl": None})': invalid('sl'),
    'mt5.order_send({**buy, "deviation": 20.0})': invalid('deviation'),
    'mt5.order_send({**buy, "position": "5"})': invalid('position'),
    'mt5.order_send({**buy, "comment": "x" * 30})': invalid('comment'),
    'mt5.order_send(*[buy], **{})': [-2, 'Unnamed arguments not allowed'],
    'mt5.order_calc_margin(0, "EURUSD", 1, 1.1)': invalid('volume'),
    'mt5.positions_get(symbol=None)': invalid('symbol'),
    'mt5.positions_get("EURUSD")': refused,
    'mt5.history_deals_get()': refused,
    'mt5.history_deals_get(date_from=0, date_to=1)': refused,
    'mt5.history_deals_get(0, 1, symbol="EURUSD")': refused,
    'mt5.order_send({**buy, "comment": "x" * 29}).retcode': 10009,
  });
  expect(broker.sends()).toBe(1);
});

it('sets the traps that the real one sets', async () => {
  const { broker, expectOutcomes } = await setUp();
  broker.fail('orders_get');
  await expectOutcomes({
    'mt5.positions_get() == ()': true,
    'mt5.orders_get()': [-1, expect.any(String)],
    'mt5.symbol_info_tick("EURJPY")': [-4, expect.any(String)],
    'mt5.symbol_select("EURJPY", True) and [(t := mt5.symbol_info_tick("EURJPY")) and t.bid > 0 for _ in range(3)]': [
      null,
      false,
      true,
    ],
    'len(mt5.history_deals_get(0, int(time.time()) + 2 * 3600))': 0,
    'len(mt5.history_deals_get(0, int(time.time()) + 3 * 3600))': 1,
    'type(mt5.account_info().balance).__name__': 'float',
    'json.dumps(mt5.copy_rates_from_pos("EURUSD", mt5.TIMEFRAME_H1, 0, 2)[1]["close"])': 'TypeError',
    'float(mt5.copy_rates_from_pos("EURUSD", mt5.TIMEFRAME_H1, 0, 2)[1]["close"])': 1.1000000000000003,
  });
});

it.each([
  ['UTF-8', Buffer.from(INI)],
  ['UTF-16 with two BOMs', Buffer.from(`\ufeff\ufeff${INI}`, 'utf16le')],
])('silently leaves algo trading off after an ini in %s', async (_, ini) => {
  const { expectOutcomes } = await setUp(ini);
  await expectOutcomes({ 'mt5.terminal_info().trade_allowed': false, 'mt5.order_send(buy).retcode': 10027 });
});

it('runs one terminal from a folder, keeps its journal, and leaves none running', async () => {
  const { standIn, launch, exited, expectOutcomes } = await setUp();
  await launch();
  expect(standIn.launches).toMatchObject([{ refused: false }, { refused: true }]);

  await expectOutcomes({ 'mt5.login(mt5.account_info().login, password="wrong")': false });
  const logs = join(standIn.template, 'logs');
  const journal = readdirSync(logs).map((name) => readFileSync(join(logs, name), 'utf16le'));
  expect(journal.join('')).toMatch(/^\ufeff.*started for.*authorized on.*synchronized with.*Invalid account/s);

  await standIn.stop();
  expect(await exited).toEqual([null, 'SIGKILL']);
});
