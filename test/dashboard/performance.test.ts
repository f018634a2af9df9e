/** A trader asks how the week was, and why: from the figures to one trade, a note and a spreadsheet. */
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { DateTime } from 'luxon';
import { expect, it } from 'vitest';
import { createHook } from '../hooks/hook-client.mjs';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

/** One in which the date is not UTC's, and midnight is an hour away or more. */
const zone = new Date().getUTCHours() < 11 ? 'Etc/GMT+12' : 'Pacific/Kiritimati';
const FORMULA = '=HYPERLINK("x"), <b>fades</b> the high';

const stack = await useStack({ env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const open = await useBrowser();
const owner = await seedPerson(stack);
const main = await stack.paperAccount({ name: 'Main', commission_per_lot: 7 });
const euros = await stack.paperAccount({ name: 'Euros', currency: 'EUR' });
await euros.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 0.1 });

// Bought at 1.1001 with 300 at risk, and sold in halves for 150 and 300, less 7 of commission.
const hook = await createHook(stack, { name: 'Breakout', targets: [main] });
const signal = { price: 1.0999, sent_at: new Date(Date.now() - 4000), tag: 'fast' };
await hook.run({ action: 'open', symbol: 'EURUSD', side: 'buy', lots: 1, sl: { price: 1.0971 }, ...signal });
const [{ ticket: position }] = await main.positions();
for (const [bid, ask] of [
  [1.1031, 1.1032],
  [1.1061, 1.1062],
]) {
  await main.setPrice('EURUSD', bid, ask);
  await main.manual({ action: 'close', position, volume: 0.5 });
}
// Sold at 1.1061, and stopped 2 pips late: 110 and 3.50 of commission.
const robot = apiClient(stack.url, (await keyOf(owner, { name: 'Robot' })).key);
const fade = { accounts: [main.id], symbol: 'EURUSD', side: 'sell', lots: 0.5, sl: { price: 1.1081 }, note: FORMULA };
await bodyOf(robot.post('/v1/trades', fade));
await main.setPrice('EURUSD', 1.1082, 1.1083);

const page = await open(`${stack.url}/app/accounts/${main.id}/history`, owner, zone);
const fact = (name: string) => page.getByRole('term').getByText(name, { exact: true }).locator('+ dd').innerText();
const listed = () => section(page, 'Trades').getByRole('link').allInnerTexts();
const expectListed = (titles: string[]) => expect.poll(listed).toEqual(titles);
const BOTH = ['Sell 0.5 EURUSD', 'Buy 1 EURUSD'];

async function download(button: string) {
  const [file] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
  return { name: file.suggestedFilename(), rows: parse(readFileSync(await file.path()), { bom: true, columns: true }) };
}

it("shows each currency's result apart, and leads from a day and a row to their trades", async () => {
  await follow(page, 'See its results');
  expect(await fact('Net result')).toBe('+329.50 USD');
  await follow(page, 'Performance');
  await press(page, /^Paper, EUR/);
  await expect.poll(() => fact('Net result')).toBe('0.00 EUR');
  await press(page, /^Paper, USD/);
  await page.reload();
  const figures = await Promise.all(['Net result', 'Win rate', 'Profit factor'].map(fact));
  expect(figures).toEqual(['+329.50 USD', '50%', '3.90']);
  await expectUsable(page, 'performance');

  await follow(section(page, 'Calendar'), /: \+329\.50 2 trades$/);
  await expectListed(BOTH);
  expect(new URL(page.url()).searchParams.get('from')).toBe(DateTime.now().setZone(zone).toISODate());
  await expectUsable(page, 'trade-list');
  await page.goBack();

  const { items } = await bodyOf(stack.api.get(`/v1/trades?account=${main.id}`));
  const { hour } = DateTime.fromISO(items[1].opened_at, { zone });
  const breakdown = section(page, 'Where it came from');
  await breakdown.getByText('Hour', { exact: true }).click();
  await follow(breakdown, new RegExp(`^0?${hour}:00`));
  await expect.poll(listed).toContain('Buy 1 EURUSD');
  await fill(page, { 'Opened in the hour': String((hour + 12) % 24) });
  await see(page, 'No trades match');
  await page.goBack();
  await breakdown.getByText('Strategy', { exact: true }).click();
  await follow(breakdown, 'Breakout (fast)');
  await expectListed(['Buy 1 EURUSD']);
});

it('tells a trade from signal to flat, links to what is still kept, and takes notes', async () => {
  await follow(page, 'Buy 1 EURUSD');
  await page.getByRole('img', { name: /^EURUSD candles/ }).waitFor();
  const figures = await Promise.all(['Net result', 'First risk', 'Against the risk'].map(fact));
  expect(figures).toEqual(['+443.00 USD', '300.00 USD', '+1.48 R']);
  const timeline = section(page, 'Timeline');
  await see(timeline, /It took \d+\.\d s to reach Fillgate/);
  await see(timeline, "20 points worse than the signal's price of 1.09990, which cost 20.00 USD.");
  await see(timeline, 'Closed 0.5 lots at 1.10610');

  await act(page, 'Add a note', { Note: FORMULA });
  await see(section(page, 'Notes'), FORMULA);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await expectUsable(page, 'one-trade');
  const reader = await open(page.url(), await seedPerson(stack, { role: 'member' }));
  await see(section(reader, 'Notes'), owner.email);
  expect(await section(reader, 'Notes').getByRole('button').count()).toBe(0);
  await reader.close();
  await act(page, 'Delete');
  await see(section(page, 'Notes'), 'None yet');

  await follow(timeline, 'See the alert');
  await see(page, 'Request 1');
  await page.goBack();
  await timeline.getByRole('link', { name: 'See the request' }).waitFor();
  await stack.sql('DELETE FROM trade_requests');
  await Promise.all([page.waitForResponse('**/requests/req_*'), page.reload()]);
  await timeline.getByRole('link', { name: 'See the alert' }).waitFor();
  expect(await timeline.getByRole('link', { name: 'See the request' }).count()).toBe(0);
});

it('shows what slippage cost each strategy', async () => {
  await page.goto(`performance/execution?account=${main.id}`);
  const row = (name: string) => section(page, 'By hook and strategy').getByRole('row').filter({ hasText: name });
  await see(row('Breakout (fast)'), 'Cost 20.00');
  await see(row('Robot'), 'Cost 10.00');
  await expectUsable(page, 'execution');
});

it('exports every page, and no part of them without a word', async () => {
  await follow(page, 'Trades');
  await expectListed(BOTH);
  let failsLater = true;
  await page.route('**/v1/trades?*limit=200*', (route) => {
    const url = route.request().url().replace('limit=200', 'limit=1');
    return failsLater && url.includes('before=') ? route.abort() : route.continue({ url });
  });
  await press(page, 'Export CSV');
  await see(page.getByRole('dialog', { name: 'No file was saved' }), 'does not answer');
  await press(page, 'Close');
  failsLater = false;
  expect((await download('Export CSV')).rows).toMatchObject([
    { net: '-113.5', note: `'${FORMULA}`, ending: 'Stop loss', account: 'Main', money: 'Paper' },
    { net: '443', r: '1.48', strategy: 'Breakout (fast)' },
  ]);

  await bodyOf(owner.post(`/v1/accounts/${main.id}/stop`));
  await page.reload();
  await see(page, 'The terminal of "Main" cannot be read');
  await press(page, 'Export CSV');
  const { name, rows } = await download('Save what there is');
  expect([name, rows.length]).toEqual([expect.stringMatching(/-incomplete\.csv$/), 2]);

  await follow(page, 'Sell 0.5 EURUSD');
  await see(section(page, 'Chart'), 'once it is connected again');
  await see(section(page, 'Why it was opened'), FORMULA);
  await see(section(page, 'Timeline'), /20 points worse than the stop loss of 1\.10810?, which cost 10\.00 USD/);
});
