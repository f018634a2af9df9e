/** Hooks, their builder and their log, as a trader uses them. */
import { afterEach, describe, expect, it } from 'vitest';
import { createHook, hookClient } from '../hooks/hook-client.mjs';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { act, expectPlainWords, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

const stack = await useStack();
const open = await useBrowser();
const page = await open(`${stack.url}/app/hooks`, await seedPerson(stack));
const dialog = page.getByRole('dialog');
const submit = dialog.locator('[type=submit]');
const [main, second] = await Promise.all(['Main', 'Second'].map((name) => stack.paperAccount({ name })));
afterEach(() => page.unrouteAll({ behavior: 'ignoreErrors' }));

const BUY = { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1 };
const field = (label: string) => page.getByLabel(label, { exact: true }).and(page.locator('input, select'));

/** The problem that a screen reader gives with the field. */
const expectProblemAt = (label: string, problem: RegExp) =>
  expect
    .poll(() =>
      field(label).evaluate((input) =>
        (input.ariaInvalid ? (input.ariaDescribedByElements ?? []) : []).map((each) => each.textContent).join(' '),
      ),
    )
    .toMatch(problem);

/** The gateway takes the next POSTs to this path, and their answers never arrive. */
async function loseAnswers(path: string, count: number) {
  await page.route(path, async (route) => {
    if (route.request().method() !== 'POST' || count-- <= 0) return route.fallback();
    await route.fetch();
    await route.abort();
  });
}

describe("a hook's URL", () => {
  const named = async (name: string) => (await bodyOf(stack.api.get('/v1/hooks'))).filter((hook) => hook.name === name);
  const statusAt = async (url: string) => (await hookClient(stack, { id: '', url }).fire('hello')).status;
  const shownUrl = () => dialog.locator('pre').innerText();

  it('is shown after a double tap and a lost answer, for one hook', async () => {
    await loseAnswers('**/v1/hooks', 1);
    await page.route('**/new-url', (route) => route.abort());
    await press(page, 'Create hook');
    await fill(dialog, { Name: 'Once', Main: true, 'Message format': 'pineconnector' });
    await expectUsable(page, 'hook-create');
    await submit.dblclick();
    expect(await statusAt(await shownUrl())).toBe(200);
    expect(await named('Once')).toHaveLength(1);
    await expectUsable(page, 'hook-created');
  });

  it('is shown when the link is back, even after a reload', async () => {
    await page.goto('hooks');
    await loseAnswers('**/v1/hooks', 2);
    await see(await act(page, 'Create hook', { Name: 'Cut' }), 'may have been made');
    await page.reload();
    await act(page, 'Create hook', { Name: 'Cut' });
    expect(await statusAt(await shownUrl())).toBe(200);
    expect(await named('Cut')).toHaveLength(1);
  });

  it('leads to the first hook, if another is asked for after a lost answer', async () => {
    await page.goto('hooks');
    await loseAnswers('**/v1/hooks', 2);
    await see(await act(page, 'Create hook', { Name: 'First' }), 'may have been made');
    await fill(dialog, { Name: 'Changed' });
    await submit.click();
    await dialog.getByRole('link', { name: 'the hook "First"' }).waitFor();
    await expectPlainWords(page, 'a hook that was made');
    expect(await named('Changed')).toEqual([]);
  });

  it('is replaced by one that works, whatever answers are lost', async () => {
    const hook = await createHook(stack);
    await page.goto(`hooks/${hook.id}`);
    await loseAnswers('**/rotate', 3);
    await see(await act(page, 'New URL'), 'may have been replaced already');
    await submit.dblclick();
    expect([await statusAt(hook.url), await statusAt(await shownUrl())]).toEqual([404, 200]);
    expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toContain('whk_');
  });
});

describe('emptied fields are saved', () => {
  it('of a hook', async () => {
    const units = { risk: 'lots', pct: 25 };
    const hook = await createHook(stack, { quota: 5, maxAgeS: 9, repeatWindowS: 0, format: 'pineconnector', units });
    await page.goto(`hooks/${hook.id}/settings`);
    await fill(page, { 'Age limit, in seconds': '9999' });
    await press(page, 'Save');
    await expectProblemAt('Age limit, in seconds', /at most 3600/);
    await expectUsable(page, 'hook-settings');

    await fill(page, { 'Age limit, in seconds': '', 'Entries a minute': '', 'Repeat window, in seconds': '' });
    await fill(page, { "An alert's risk is in": '', 'A partial close takes, in %': '' });
    await fill(page, { 'Limit on a price move': 'In pips' });
    await fill(page, { 'Largest move, pips': '2,5' });
    await bodyOf(hook.patch('', { notify: false }));
    await press(page, 'Save');
    await see(page, /^Saved$/);
    expect(await field('Entries a minute').inputValue()).toBe('120');
    const saved = await bodyOf(hook.get());
    expect(saved).toMatchObject({ quota: 120, maxAgeS: 30, repeatWindowS: 20, notify: false });
    expect(saved.units).toEqual({});
    expect(saved.maxMove).toEqual({ unit: 'pips', value: 2.5 });
  });

  it('of a target', async () => {
    const numbers = { multiplier: 2, maxLots: 3, lotsPerContract: 0.1, slippage: 0, magic: 7 };
    const settings = { ...numbers, size: { kind: 'risk_percent', value: 1 }, symbols: ['EURUSD'] };
    const targets = [
      { account: main, shortName: 'main', settings },
      { account: second, shortName: 'other' },
    ];
    const hook = await createHook(stack, { targets });
    await page.goto(`hooks/${hook.id}`);
    await see(page, 'at most 3 lots');
    await expectUsable(page, 'hook-targets');
    await act(page.getByRole('row', { name: 'Main' }), 'Edit', { 'Short name': 'Other' });
    await expectProblemAt('Short name', /taken by the account "Second"/);
    await expectUsable(page, 'hook-target');

    const labels = ['Short name', 'Size when the alert has none', 'Multiplier', 'Largest size'];
    for (const label of [...labels, 'Lots per contract', 'Slippage in points', 'Magic number'])
      await fill(dialog, { [label]: '' });
    await field('Only these symbols').press('Backspace');
    await field('Magic number').press('Enter');
    await dialog.waitFor({ state: 'detached' });
    expect((await bodyOf(hook.get())).targets[0]).toEqual({
      account: main.id,
      shortName: null,
      enabled: true,
      settings: {},
    });
  });
});

describe('the builder', async () => {
  const [hook, other] = [await createHook(stack, { name: 'Breakout', targets: [main] }), await createHook(stack)];
  const shown = section(page, 'Message').locator('pre');
  const sentence = () => page.getByRole('note', { name: 'The trade' }).innerText();
  const message = async () => JSON.parse(await shown.innerText());
  const copyable = async () => (await shown.count()) + (await page.getByRole('button', { name: 'Copy' }).count());

  it('has rungs as a list, says the trade, and shows managed stops in the dry run', async () => {
    await page.goto(`hooks/${hook.id}/builder`);
    await fill(page, { Size: '1', 'Stop loss': '25', 'Take profit': '10', 'Trailing stop': true, Distance: '20' });
    await fill(page, { 'Break-even': true, 'At a profit of': '15' });
    for (const [rung, pips] of [[1], [2, '20'], [3, '30']]) {
      await page.getByRole('button', { name: 'Add a partial profit' }).click();
      if (pips) await fill(page, { [`Partial profit ${rung}`]: pips });
      await fill(page, { [`Partial profit ${rung} closes, in percent`]: '50' });
    }
    await see(page, 'The ladder has parts that add up to 150');
    await page.getByRole('button', { name: 'Remove partial profit 2' }).dblclick();
    expect((await message()).tp).toEqual([
      { pips: 10, part: 50 },
      { pips: 30, part: 50 },
    ]);
    expect(await sentence()).toBe(
      "On every target, buy 1 lot of the chart's symbol at the market, with a stop loss 25 pips away, partial profits " +
        '(50% 10 pips away, then 50% 30 pips away), a trailing stop of 20 pips and break-even at 15 pips of profit.',
    );
    await expectUsable(page, 'builder-full');

    await act(page, 'Dry run');
    for (const text of ['Would trade', 'Trailing stop: 20 pips behind', 'Break-even: at 15 pips of profit (1.1016)'])
      await see(dialog, text);
    await expectUsable(page, 'builder-dry-run');
    expect(await main.positions()).toEqual([]);
  });

  it('keeps a draft for each hook, without secrets', async () => {
    await page.goto(`hooks/${hook.id}/builder`);
    await fill(page, { Size: '0.7' });
    const before = await message();
    await fill(page, { Symbol: hook.url });
    expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain(hook.url.slice(-32));
    await page.reload();
    expect(await message()).toEqual(before);

    await act(page, 'Start over');
    await expect.poll(async () => (await message()).lots).toBe(0.1);
    await fill(page, { Size: '0.7' });
    await page.goto(`hooks/${other.id}/builder`);
    expect((await message()).lots).toBe(0.1);
  });

  it('never shows the message of earlier choices', async () => {
    await page.goto(`hooks/${other.id}/builder`);
    await shown.waitFor();
    const held = [];
    await page.route('**/v1/alert-messages', (route) => (held.length === 0 ? held.push(route) : route.fallback()));
    await fill(page, { Size: '0.2' });
    expect(await copyable()).toBe(0);
    await expect.poll(() => held.length).toBe(1);
    await fill(page, { Size: '0.3' });
    await shown.waitFor();
    await held[0].continue();
    expect((await message()).lots).toBe(0.3);

    await page.route('**/v1/alert-messages', (route) => route.abort());
    await fill(page, { Size: '0.4' });
    await see(page, 'The gateway does not answer');
    expect(await copyable()).toBe(0);
    await page.unrouteAll();
    expect((await message()).lots).toBe(0.4);

    await fill(page, { 'Size in': 'risk_percent', Tag: 'two words' });
    await expectProblemAt('Size', /needs a stop loss/);
    await expectProblemAt('Tag', /1 to 16/);
    expect(await copyable()).toBe(0);
    await expectUsable(page, 'builder-invalid');
  });
});

describe('the log', async () => {
  const third = await stack.paperAccount({ name: 'Third' });
  const hook = await createHook(stack, { name: 'Gold', repeatWindowS: 0, targets: [second, third] });
  await bodyOf(third.put('/symbol-maps/GOLD', { to: 'XAUUSD' }));
  const gold = await hook.run({ ...BUY, symbol: 'GOLD' });
  for (let count = 0; count < 26; count++) await hook.fire(`junk ${count}`);
  await hook.run({ action: 'close', symbol: 'EURUSD', tag: 'none_such' });
  await hook.test(BUY);
  const rows = section(page, 'Alerts').locator('tbody tr');
  const expectRows = (...texts: RegExp[]) =>
    expect
      .poll(() => rows.allInnerTexts(), { timeout: 15_000 })
      .toEqual(texts.map((text) => expect.stringMatching(text)));

  it('is filtered by what became of the trade, and Back keeps the filter and the page', async () => {
    await page.goto(`hooks/${hook.id}/alerts`);
    await see(page, 'Would trade on 2 accounts');
    await expectUsable(page, 'alert-log');
    await fill(page, { Show: 'skipped' });
    await expectRows(/Close EURUSD.*Nothing was open/s);
    await fill(page, { Show: 'failed' });
    await expectRows(/Buy GOLD.*The broker has no such symbol/s);
    await fill(page, { Account: third.id });
    await see(page, 'No alert matches');

    await fill(page, { Account: '', Show: 'turned-away' });
    await expect.poll(() => rows.count()).toBe(25);
    await press(page, 'Next');
    for (const back of [() => page.goBack(), () => follow(page, 'Back to the log')]) {
      await expectRows(/Unreadable message/);
      await rows.getByRole('link').click();
      await see(page, 'junk 0');
      await page.getByRole('link', { name: 'Build a message' }).waitFor();
      await expectPlainWords(page, 'an unreadable alert');
      await back();
      await see(page, 'Page 2');
      expect(await field('Show').inputValue()).toBe('turned-away');
    }
  });

  it('leads from a refusal to its cure, and marks the resend on both alerts', async () => {
    await page.goto(`hooks/${hook.id}/alerts/${gold.id}`);
    await see(page.getByRole('group', { name: 'Third' }), /Buy 0\.1 lots of XAUUSD\. Filled 0\.1 lots/);
    await expectUsable(page, 'alert-mixed');
    await follow(page.getByRole('group', { name: 'Second' }), 'Map the symbol');
    await fill(page, { "Broker's name": 'XAU' });
    await page.getByRole('option', { name: 'XAUUSD' }).click();
    await expectUsable(page, 'symbol-map-cure');
    await press(page, 'Save map');
    await see(page, 'Alerts for GOLD trade XAUUSD');

    await follow(page, 'Open the alert to resend it');
    await press(page, 'Resend');
    await fill(dialog, { Second: true });
    await submit.dblclick();
    await see(page, 'This is a resend of');
    await see(page, 'Traded');
    await page.getByRole('note').getByRole('link').click();
    await see(page, 'It was sent again as');
    await expectUsable(page, 'alert-resent');
    await page.goto(`hooks/${hook.id}/alerts?show=traded`);
    await expectRows(/A resend/, /Sent again/);
    expect(await second.positions()).toHaveLength(1);
  });

  it('leads to the settings when a unit is missing there', async () => {
    const legacy = await createHook(stack, { format: 'pineconnector', targets: [main] });
    const { alert } = await bodyOf(legacy.fire('1,buy,EURUSD,risk=1'));
    await page.goto(`hooks/${legacy.id}/alerts/${alert}`);
    await see(page, "has no unit. Choose it in the hook's settings");
    await expectPlainWords(page, 'a missing unit');
    await follow(page, "Change the hook's settings");
    await field("An alert's risk is in").waitFor();
  });

  it('opens from the Hooks page once its hook is deleted', async () => {
    await page.goto(`hooks/${hook.id}/settings`);
    await act(page, 'Delete');
    await section(page, 'Deleted hooks').waitFor();
    await expectUsable(page, 'hooks-deleted');
    await follow(section(page, 'Deleted hooks'), 'Gold');
    await fill(page, { Show: 'failed' });
    await rows.filter({ hasText: 'Sent again' }).getByRole('link').click();
    await see(page, 'This hook was deleted');
    await see(page, 'The broker has no such symbol');
    expect(await page.getByRole('button', { name: /Resend|URL|Pause/ }).count()).toBe(0);
    await page.goto(`hooks/${hook.id}/lanes`);
    await see(page, '1 position');
    await expectUsable(page, 'hook-deleted-lanes');
    await page.goto(`hooks/${hook.id}`);
    await page.waitForURL(`**/hooks/${hook.id}/alerts`);
  });
});

it('says on every tab that a hook without an account trades nothing', async () => {
  const hook = await createHook(stack, { name: 'Idle', targets: [] });
  await page.goto(`hooks/${hook.id}/builder`);
  await see(page, 'its alerts trade nothing');
  await expectUsable(page, 'hook-without-account');
  await follow(page, 'Give it an account');
  await act(page, 'Add target', { Account: main.id });
  await page.getByText('its alerts trade nothing').waitFor({ state: 'detached' });
});

it('replaces a symbol map only when asked to, even one that the page has not seen', async () => {
  const mapped = async () => (await bodyOf(main.get('/symbol-maps'))).map(({ to }) => to);
  await page.goto(`accounts/${main.id}/symbol-maps`);
  await act(page, 'Add map', { 'Name in alerts': 'gold', "Broker's name": 'NOTHING' });
  await expectProblemAt("Broker's name", /not one of the broker's symbols/);

  await bodyOf(main.put('/symbol-maps/GOLD', { to: 'XAUUSD' }));
  await fill(dialog, { "Broker's name": 'EURUSD' });
  await field('Pip size').press('Enter');
  await expectProblemAt('Name in alerts', /mapped to "XAUUSD" already/);
  await see(dialog, 'At present GOLD trades XAUUSD');
  await expectUsable(page, 'symbol-map-taken');
  expect(await mapped()).toEqual(['XAUUSD']);

  await fill(dialog, { 'Replace its present map': true });
  await submit.click();
  await eventually(async () => expect(await mapped()).toEqual(['EURUSD']));
});
