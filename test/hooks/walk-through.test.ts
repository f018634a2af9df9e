/** "Set up a hook that trades BTCUSD, 1% risk, 25 pip stop", as a chat app does it, on a default paper account. */
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, expect, it } from 'vitest';
import { PATIENT, dealsOf } from '../promises/trading.js';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { traceOf } from './alerts.js';

const stack = await useStack({ env: PATIENT });
const client = new Client({ name: 'test', version: '1' });
const requestInit = { headers: { authorization: `Bearer ${stack.key}` } };
await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit }));
afterAll(() => client.close());

async function call(name: string, args: object) {
  const { isError, structuredContent } = await client.callTool({ name, arguments: args });
  expect(isError, JSON.stringify(structuredContent)).toBe(false);
  return structuredContent.body;
}

/** What TradingView sends when a strategy goes long, or an indicator fires. */
function render(template: string): string {
  const now = new Date().toISOString().replace(/\.\d+/, '');
  const values = {
    exchange: 'BITSTAMP',
    ticker: 'BTCUSD',
    interval: '15',
    time: now,
    timenow: now,
    'strategy.prev_market_position': 'flat',
    'strategy.prev_market_position_size': '0',
    'strategy.market_position': 'long',
    'strategy.market_position_size': '0.153',
  };
  return template.replace(/{{(.+?)}}/g, (placeholder, name) => values[name] ?? placeholder);
}

it.each(['indicator', 'strategy'])('maps, creates, builds, dry-runs and fires in %s mode', async (mode) => {
  const paper = await stack.paperAccount({ prices: {} });
  const account = paper.id;
  const { workspace } = (await call('list_accounts', {})).find(({ id }) => id === account);
  const { names } = await call('list_broker_symbols', { account, names: 'BTCUSD' });
  await call('set_symbol_map', { account, from: 'BITSTAMP:BTCUSD', to: names[0] });
  const { id: hook, url } = await call('create_hook', { workspace, name: 'EMA', targets: [{ account }] });
  const choices = { mode, size: { kind: 'risk_percent', value: 1 }, sl: { unit: 'pips', value: 25 } };
  const { message, problems } = await call('build_alert_message', choices);
  expect(problems).toEqual([]);

  const finished = (alert: string) =>
    eventually(async () => {
      const { deliveries } = await call('get_hook_alert', { hook, alert });
      expect(deliveries).toMatchObject([{ finished_at: expect.any(String) }]);
      return deliveries[0];
    });
  const dryRun = await call('test_hook', { hook, message: render(message) });
  expect(await finished(dryRun.id)).toMatchObject({ state: 'done', requests: [] });
  expect(await call('list_positions', { account })).toEqual([]);

  const { alert } = await bodyOf(apiClient(url).post('').type('text').send(render(message)));
  const delivery = await finished(alert);
  expect(delivery.state).toBe('done');
  // The price moves, and may reach the stop at any moment, so this goes by the deal and not by the position.
  expect((await dealsOf(paper))[0]).toMatchObject({ symbol: 'BTCUSD', type: 'buy', entry: 'in', volume: 4 });
  const [, ask, stop] = /quoted \S+ \/ (\S+)\. [^]*?stop loss ([\d.]+)/.exec(traceOf(delivery));
  expect(ask - stop).toBeCloseTo(25);
});
