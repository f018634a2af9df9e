/** The views in a chat: in Chromium, under the SDK's host bridge, on the answers of a gateway. */
import { join } from 'node:path';
import { build } from 'rolldown';
import { afterEach, describe, expect, it } from 'vitest';
import { jargonOn, press, see, seriousViolations, useBrowser } from '../dashboard/browser.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { bodyOf, useSimulatedStack } from '../support/simulated/index.js';
import { mcpCaller } from './rpc.js';

const MARKUP = '<img src=x> & "Co"';
const DAY_MS = 86_400_000;
const START = Date.parse('2051-01-02T09:00:00Z');

const stack = await useSimulatedStack({ at: START });
const budget = { approval_above_lots: 2, max_entries_per_day: 20 };
const mcp = mcpCaller(stack.url, (await keyOf(await seedPerson(stack), { name: 'Claude', budget })).key);
const tools = await mcp.tools();
const main = await stack.paperAccount({ name: 'Main', commission_per_lot: 4 });
const euro = await stack.paperAccount({ name: MARKUP, currency: 'EUR' });

const callTool = async (call) => (await mcp.rpc('tools/call', call)).result;
const asked = { tools: [], links: [], addresses: [] };
const page = await (await useBrowser())('about:blank');
page.on('request', (request) => asked.addresses.push(request.url()));
await page.exposeFunction('callTool', (call) => (asked.tools.push(call.name), callTool(call)));
await page.exposeFunction('openLink', (url) => (asked.links.push(url), {}));
const { output } = await build({ input: join(import.meta.dirname, 'chat-page.mjs'), write: false });
await page.addScriptTag({ content: `document.body.style.margin = 0; ${output[0].code}`, type: 'module' });

afterEach(() => {
  expect(asked.addresses).toEqual([]);
  expect(asked.tools.filter((name) => !tools.find((tool) => tool.name === name).annotations.readOnlyHint)).toEqual([]);
});

let keys = 0;
const keyed = (input) => ({ ...input, idempotency_key: `key-${++keys}` });

/** Calls a tool as a model would, and shows its view. `passOn` is what the chat app makes of the result. */
async function show(
  name,
  input = {},
  { capabilities = { serverTools: {}, openLinks: {} }, passOn = (all) => all } = {},
) {
  const result = await callTool({ name, arguments: input });
  const uri = tools.find((tool) => tool.name === name)._meta.ui.resourceUri;
  const [{ text: html }] = (await mcp.rpc('resources/read', { uri })).result.contents;
  await page.evaluate((given) => showView(given), { html, input, result: passOn(result), capabilities });
  const view = page.frames().at(-1);
  await view.getByText(/…$/).waitFor({ state: 'detached' });
  return { view, body: result.structuredContent.body };
}

const textOf = async (place) => (await place.locator('main').innerText()).replace(/\s+/g, ' ');
const restyle = (changes) => page.evaluate((given) => bridge.sendHostContextChange(given), changes);
const backgroundOf = (view) => view.evaluate('getComputedStyle(document.body).backgroundColor');
const overflowOf = (view) =>
  view.evaluate(
    '[document.documentElement.scrollWidth - innerWidth, document.documentElement.scrollHeight - innerHeight]',
  );

const LOOKS = [
  [320, 'light'],
  [720, 'dark'],
  [320, 'dark'],
  [720, 'light'],
].slice(process.env.ALL_LOOKS ? 0 : 2);

async function expectUsable(view, name: string) {
  expect(await jargonOn(view), name).toEqual([]);
  expect(await view.locator('img, select').count(), name).toBe(0);
  for (const [width, theme] of LOOKS) {
    await page.setViewportSize({ width, height: 200 });
    await restyle({ theme });
    await expect.poll(() => backgroundOf(view)).toBe(theme === 'dark' ? 'rgb(31, 31, 31)' : 'rgb(255, 255, 255)');
    await expect.poll(() => overflowOf(view), { message: name, timeout: 10_000 }).toEqual([0, 0]);
    expect(await seriousViolations(view), `${name}, ${theme}`).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}-${theme}.png`), fullPage: true });
  }
}

describe('performance', () => {
  it('says so when nothing was traded', async () => {
    await stack.time.sleep(5000);
    const { view } = await show('get_performance', { account: 'Main', symbol: 'EURUSD' });
    expect(await textOf(view)).toMatch(/Only: EURUSD\. Main Paper No trade is recorded for this period\.$/);
  });

  it('shows the figures of each currency apart', async () => {
    // Half a lot with a stop of 20 pips: a pip is 5 USD, and on Main a trade costs 2.
    for (const [day, exit] of [1.203, 1.1985, 1.2045, 1.199, 1.1982, 1.25].entries()) {
      await stack.time.skipTo(START + day * DAY_MS + day * 3_600_000);
      const [account, tag] = [day === 5 ? euro : main, day % 2 ? 'pullback' : 'breakout'];
      await account.setPrice('EURUSD', 1.1999, 1.2);
      const trade = { accounts: [account.id], symbol: 'EURUSD', side: 'buy', lots: 0.5, sl: { pips: 20 }, tag };
      const { body } = await mcp.call('open_trade', keyed(trade));
      await account.setPrice('EURUSD', exit, Number((exit + 0.0001).toFixed(4)));
      await bodyOf(account.close(body.accounts[0].trade.position));
    }
    await stack.time.sleep(5000);
    const { view } = await show('get_performance');
    const text = await textOf(view);
    expect(text).not.toContain('missing');
    // Won 148 + 223, and lost 77 + 52 + 92.
    expect(text).toContain(
      'Main Paper +150.00 USD after costs of 10.00 Closed trades 5 Win rate 40% Expectancy +30.00 Profit factor 1.68',
    );
    expect(text).toContain('Average R 0.30 Drawdown 144.00');
    expect(text).toContain('Claude (breakout) 3 trades, 66.7% won +279.00 Claude (pullback) 2 trades, 0% won -129.00');
    expect(text).toContain(`${MARKUP} Paper +2,000.00 EUR`);
    expect(await view.locator('rect.day.gain').count()).toBe(2);
    expect(await view.locator('rect.day.loss').count()).toBe(3);
    await expectUsable(view, 'performance');

    await press(view, 'Show more');
    expect(await textOf(view)).toContain('11:00 1 trade, 100% won +223.00');
    await expectUsable(view, 'performance-whole');
  });

  it("takes the chat app's colours, also when they change", async () => {
    const { view } = await show('get_performance');
    await restyle({ styles: { variables: { '--color-background-primary': 'light-dark(#faf9f5, #30302e)' } } });
    await expect.poll(() => backgroundOf(view)).toBe('rgb(250, 249, 245)');
    await restyle({ theme: 'dark' });
    await expect.poll(() => backgroundOf(view)).toBe('rgb(48, 48, 46)');
    await restyle({ styles: { variables: {} } });
    await expect.poll(() => backgroundOf(view)).toBe('rgb(31, 31, 31)');
  });
});

describe('a trade', () => {
  const GOLD = { accounts: ['Main'], symbol: 'XAUUSD', side: 'buy', sl: { distance: 10 } };

  it('that is only tested has candles, its levels and its loss at the stop', async () => {
    const exits = { tp: [{ r: 1, part: 50 }, { r: 2 }], trailing: { distance: { r: 1 }, start: { r: 1 } } };
    const { view, body } = await show('open_trade', keyed({ ...GOLD, ...exits, lots: 0.1, test: true, note: MARKUP }));
    const at = (distance: number) => (body.accounts[0].trade.price + distance).toFixed(2);
    const text = await textOf(view);
    expect(text).toContain(`Buy XAUUSD Would go through This was a test, and nothing was sent.`);
    expect(text).toContain(
      `Note: ${MARKUP} Target ${at(20)} 50% at ${at(10)} Entry ${at(0)} Stop ${at(-10)} -100.40 USD`,
    );
    expect(text).toContain(`Buy at ${at(0)} 0.1 lots Loses at its stop 100.40 USD`);
    expect(await view.locator('rect.candle').count()).toBe(48);
    const [top, rung, entry, stop] = await view
      .locator('line.level')
      .evaluateAll((lines) => lines.map((line) => line.y1.baseVal.value));
    expect([rung - top, entry - rung]).toEqual([expect.closeTo(stop - entry), expect.closeTo(stop - entry)]);
    expect(stop).toBeGreaterThan(entry);
    await expectUsable(view, 'trade-test');
    expect(await main.positions()).toEqual([]);
  });

  it('on several accounts says where it was refused, and why', async () => {
    await bodyOf(euro.put('/limits', { max_lots_per_order: 0.05 }));
    const { view } = await show('open_trade', keyed({ ...GOLD, accounts: [main.id, euro.id], lots: 0.1 }));
    expect(await textOf(view)).toMatch(
      /Partly done Done on 1 of 2 accounts\..*"Co" Refused .*0\.05.* Main Done Buy at/,
    );
    await expectUsable(view, 'trade-partly');
  });

  it('on several accounts keeps their ladders behind its button', async () => {
    const tp = [{ r: 1, part: 30 }, { r: 2, part: 30 }, { r: 3 }];
    const order = { ...GOLD, accounts: [main.id, (await stack.paperAccount({ name: 'Large', balance: 1e6 })).id] };
    const { view } = await show('open_trade', keyed({ ...order, risk: { percent: 1 }, tp, test: true }));
    expect(await textOf(view)).toContain('on all 2 accounts. A person would have to approve it first. Target');
    await expectUsable(view, 'trade-ladders');
    await press(view, 'Show more');
    await see(view, 'the ladder closes');
  });

  it("that waits for a person leads to Fillgate's own page, and can be checked again", async () => {
    const order = { ...GOLD, symbol: 'GBPUSD', lots: 2.5, sl: { pips: 8 } };
    const { view, body } = await show('open_trade', keyed(order));
    await see(view, 'Waits for approval');
    await expectUsable(view, 'trade-approval');
    await press(view, 'Review in Fillgate');
    await expect.poll(() => asked.links).toEqual([body.approval_url]);
    expect(await main.positions()).toHaveLength(1);

    await bodyOf((await seedPerson(stack)).post(`/v1/instructions/${body.instruction}/decline`, {}));
    await press(view, 'Check again');
    await see(view, 'Nothing was sent. A person declined it.');
    expect(await view.getByRole('button').count()).toBe(0);
  });

  it('needs no more of a chat app than the text of the answer', async () => {
    const plainApp = { capabilities: {}, passOn: ({ content }) => ({ content }) };
    const { view, body } = await show('open_trade', keyed({ ...GOLD, lots: 3 }), plainApp);
    expect(await textOf(view)).toContain(`Review it at ${body.approval_url} The candles could not be read.`);
    expect(await textOf(view)).toContain('Loses at its stop 3,012.00 USD');
  });

  it('that is refused, or has no answer, says so', async () => {
    const { view } = await show('open_trade', keyed({ ...GOLD, accounts: ['Nobody'], lots: 0.1 }));
    expect(await textOf(view)).toBe('Refused "Nobody" is no account of yours.');
    await expectUsable(view, 'trade-refused');
    const wrong = await show('open_trade', keyed({ ...GOLD, lots: 0.1, tp: [{ pips: -5 }] }));
    expect(await textOf(wrong.view)).toMatch(/^Refused Take profit pips must /);
    const madeUp = await show('open_trade', keyed({ ...GOLD, lots: 0.1, stop_loss: 5 }));
    expect(await textOf(madeUp.view)).toBe('Refused Fillgate could not use what the chat app sent.');
    const cancelled = await show('open_trade', keyed({ ...GOLD, lots: 0.1, test: true }), { passOn: () => undefined });
    expect(await textOf(cancelled.view)).toContain('may still have been sent');
  });
});

it('the overview has gauges, what is open and what needs attention', async () => {
  await bodyOf(main.placeOrder({ symbol: 'EURUSD', type: 'buy_limit', volume: 0.2, price: 1.15 }));
  await bodyOf(
    main.put('/limits', { daily_loss: { amount: 500 }, max_drawdown: { amount: 1000 }, max_open_positions: 4 }),
  );
  const when = { symbol: 'EURUSD', above: 1.3 };
  await mcp.call('create_trigger', keyed({ account: 'Main', when, then: { action: 'notify' } }));
  await bodyOf(euro.post('/kill-switch'));
  await stack.time.sleep(2000);
  const { view, body } = await show('get_overview');
  const text = await textOf(view);
  const { room, positions } = body.accounts[0];
  expect(text).toContain(`Daily loss ${room.daily_loss.toFixed(2)} left of 500.00 USD`);
  expect(text).toContain('Open positions 2 left of 4');
  expect(await view.getByRole('meter', { name: 'Open positions' }).getAttribute('aria-valuenow')).toBe('50');
  expect(text).toContain(`Buy 0.1 XAUUSD at ${positions[0].entry}`);
  expect(text).toContain('Buy limit 0.2 EURUSD at 1.15 No stop');
  expect(text).toContain(`${MARKUP} Paper No new trades. The kill switch is on.`);
  expect(text).toMatch(/budget Entries per day \d+ left of 20/);
  await expectUsable(view, 'overview');
});

it('an account whose terminal is away has old figures, and a gap in its performance', async () => {
  await bodyOf((await seedPerson(stack)).post(`/v1/accounts/${main.id}/stop`));
  const overview = await show('get_overview', { account: 'Main' });
  expect(await textOf(overview.view)).toMatch(/what is open is not known.* The figures are from 7 Jan/);
  expect(await textOf(overview.view)).not.toContain('Nothing is open');
  await expectUsable(overview.view, 'overview-stale');
  const { view } = await show('get_performance', { account: 'Main' });
  expect(await textOf(view)).toContain('Some trades may be missing The terminal of "Main" cannot be read');
});
