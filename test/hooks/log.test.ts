/** The alert log, and the alerts that a caller adds to it. */
import { describe, expect, it } from 'vitest';
import { MAX_BACK_OFF_MS } from '../../dist/execution/deliveries/transitions.js';
import { firstIdAt } from '../../dist/platform/ids.js';
import { mcpCaller } from '../mcp/rpc.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { createHook } from './hook-client.mjs';
import { BUY, ago, disabledTargets, fired, jobOf, logOf } from './logged.js';

const stack = await useStack();
const [first, second] = await Promise.all([stack.paperAccount(), stack.paperAccount()]);
const mcp = mcpCaller(stack.url, stack.key);

const DISABLED = disabledTargets(first, second);
const DAY_MS = 86_400_000;

const idsOf = (alerts) => alerts.map((alert) => alert.alert ?? alert.id);

async function expectFiltered(hook, filter, expected) {
  expect(idsOf(await logOf(hook, filter))).toEqual(idsOf(expected));
  const paged = [];
  for (let before; before !== null;) {
    const { body } = await mcp.call('list_hook_alerts', { hook: hook.id, ...filter, limit: 1, before });
    paged.push(...body.items);
    before = body.next;
  }
  expect(idsOf(paged)).toEqual(idsOf(expected));
}

describe('the log', async () => {
  const hook = await createHook(stack, { targets: DISABLED });
  const both = await fired(hook, BUY);
  const gold = await fired(hook, { ...BUY, symbol: 'OANDA:XAUUSD', accounts: ['main'] });
  const junk = await fired(hook, 'junk');
  const stale = await fired(hook, { ...BUY, sent_at: ago(100) });
  const test = await fired(hook, { ...BUY, test: true, accounts: ['prop 1'] });
  await stack.sql("UPDATE deliveries SET reason = 'stale' WHERE instruction_id = ? AND account_id = ?", [
    both.alert,
    first.id,
  ]);

  it.each([
    [{}, [test, stale, junk, gold, both]],
    [{ state: 'Refused' }, [stale, junk]],
    [{ reason: 'stale' }, [stale, both]],
    [{ reason: 'target_disabled' }, [test, gold, both]],
    [{ account: 'MAIN' }, [gold, both]],
    [{ account: second.id }, [test, both]],
    [{ symbol: 'fxcm:xauusd' }, [gold]],
    [{ reason: 'target_disabled', account: first.id }, [gold]],
    [{ state: 'accepted', symbol: 'EURUSD', account: second.id }, [both]],
    [{ state: 'paused' }, []],
  ])('is filtered by %j, whole or in pages', (filter, expected) => expectFiltered(hook, filter, expected));

  it("counts each alert's deliveries", async () => {
    const [{ outcomes }] = await logOf(hook, { symbol: 'XAUUSD' });
    expect(outcomes).toEqual([{ state: 'refused', reason: 'target_disabled', count: 1 }]);
  });

  it('goes on past a long stretch in which the filters never agree', async () => {
    const busy = await createHook(stack);
    const wanted = await fired(busy, { ...BUY, sent_at: ago(100) });
    const later = firstIdAt('alr', new Date(ago(-1)));
    const rows = Array.from({ length: 5001 }, (_, n) => [
      later + `${n}`.padStart(16, '0'),
      busy.id,
      'url',
      'refused',
      '',
      new Date(),
    ]);
    await stack.sql('INSERT INTO alerts (id, hook_id, source, state, raw, received_at) VALUES ?', [rows]);
    const page = (before?) => bodyOf(busy.get('/alerts').query({ state: 'refused', symbol: 'EURUSD', before }));
    const { items, next } = await page();
    expect(items).toEqual([]);
    expect(await page(next)).toMatchObject({ items: [{ id: wanted.alert }], next: null });
  });

  it("shows no other hook's alert", async () => {
    const other = await createHook(stack);
    expect(await other.get(`/alerts/${both.alert}`)).toMatchObject({ status: 404, body: { error: 'no_such_alert' } });
  });

  it('can be read on the command line', async () => {
    const [list, one] = await Promise.all([
      stack.cli('hooks', 'alerts', hook.id, '--symbol', 'XAUUSD', '--limit', '5'),
      stack.cli('hooks', 'alerts', hook.id, gold.alert),
    ]);
    expect(list.stdout).toMatch(/^ID.*\nalr_.* open +OANDA:XAUUSD +accepted +1 refused \(target_disabled\)\n$/);
    expect(one.stdout).toContain(`${first.id}  refused (target_disabled)  This target is disabled`);
  });
});

describe('the log, by what became of the trade', async () => {
  const [live, away] = await Promise.all([stack.paperAccount(), stack.paperAccount()]);
  const hook = await createHook(stack, { targets: [live, { account: away, enabled: false }] });
  const on = (account) => ({ accounts: [account.id] });
  const mixed = await hook.run(BUY);
  const unknown = await hook.run({ ...BUY, symbol: 'NOTHING', ...on(live) });
  const idle = await hook.run({ action: 'close', symbol: 'EURUSD', tag: 'other', ...on(live) });
  const dry = await hook.test({ ...BUY, ...on(live) });
  await fired(hook, 'junk');
  const added = await hook.run({ ...BUY, lots: 0.2, ...on(live) });
  await bodyOf(live.post('/stop'));
  const held = await fired(hook, { action: 'close', symbol: 'EURUSD', ...on(live) });

  it.each([
    [{ outcome: 'traded' }, [added, mixed]],
    [{ outcome: 'failed' }, [unknown, mixed]],
    [{ outcome: 'skipped' }, [idle]],
    [{ outcome: 'running' }, [held]],
    [{ outcome: 'failed', account: live.id }, [unknown]],
    [{ outcome: 'traded', account: away.id }, []],
    [{ outcome: 'failed', reason: 'target_disabled' }, [mixed]],
    [{ outcome: 'traded', reason: 'target_disabled' }, []],
    [{ outcome: 'failed', symbol: 'EURUSD' }, [mixed]],
    [{ outcome: 'traded', state: 'test' }, [dry]],
  ])('is filtered by %j, whole or in pages', (filter, expected) => expectFiltered(hook, filter, expected));

  it('gives the cure of a delivery and of a refused alert', async () => {
    const path = `/accounts/${live.id}/symbol-maps?from=NOTHING`;
    expect(unknown.deliveries[0].cure).toEqual({ label: 'Map the symbol', path, tool: 'set_symbol_map' });
    expect(mixed.deliveries.map(({ cure }) => cure?.tool)).toEqual([undefined, 'update_hook_target']);
    const [junk] = await logOf(hook, { state: 'refused' });
    expect(junk.cure).toMatchObject({ path: `/hooks/${hook.id}/builder` });
  });

  it('is filtered on the command line', async () => {
    const { stdout } = await stack.cli('hooks', 'alerts', hook.id, '--outcome', 'skipped');
    expect(stdout.match(/^alr_\w+/gm)).toEqual([idle.id]);
  });
});

describe('test_hook', () => {
  it('shows the trailing stop and the break-even, of an entry and of a change', async () => {
    const account = await stack.paperAccount();
    const hook = await createHook(stack, { targets: [account] });
    const traceOf = async (message) => (await hook.test(message)).deliveries[0].trace.map(({ text }) => text);
    const rules = { trailing: { distance: 20, start: 30 }, break_even: { trigger: 15, offset: 1 } };
    expect(await traceOf({ ...BUY, ...rules })).toEqual(
      expect.arrayContaining([
        'Trailing stop: 20 pips behind the price, in steps of a tenth of that, from 30 pips of profit (1.1031).',
        'Break-even: at 15 pips of profit (1.1016), the stop moves to 1 pip past the entry price (1.1002), plus commission and swap.',
      ]),
    );
    expect(await traceOf({ ...BUY, side: 'sell', break_even: { trigger: 15 } })).toContain(
      'Break-even: at 15 pips of profit (1.0985), the stop moves to the entry price (1.1), plus commission and swap.',
    );

    await hook.run({ ...BUY, ...rules });
    const change = { action: 'modify', symbol: 'EURUSD', trailing: { distance: 10, step: 2 }, break_even: 'clear' };
    expect((await traceOf(change)).slice(-2)).toEqual([
      'Trailing stop: 10 pips behind the price, in steps of 2 pips, from the start.',
      'Break-even: none.',
    ]);
  });

  it('makes dry deliveries, even on a paused hook', async () => {
    const account = await stack.paperAccount();
    const hook = await createHook(stack, { targets: [account] });
    await bodyOf(hook.post('/pause'));
    const { body } = await mcp.call('test_hook', { hook: hook.id, message: JSON.stringify(BUY) });
    expect(body).toMatchObject({
      state: 'test',
      source: 'test',
      deliveries: [{ account: account.id, state: 'done', requests: [] }],
    });
    expect([(await jobOf(stack, { alert: body.id })).dry, await account.sends()]).toEqual([true, 0]);
  });

  it('refuses what the URL would', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    expect(await hook.test({ ...BUY, sent_at: '{{timenow}}' })).toMatchObject({ state: 'refused', reason: 'invalid' });
    expect(await hook.test({ ...BUY, sent_at: ago(100) })).toMatchObject({ state: 'refused', reason: 'stale' });
    await hook.post('/test', { message: 'x'.repeat(8193) }).expect(413);
  });
});

describe('resend_alert', () => {
  const resend = (hook, { alert }, accounts: string[], idempotency_key = 'key') =>
    mcp.call('resend_alert', { hook: hook.id, alert, accounts, idempotency_key });

  it('makes one new alert for each key, with a new identity and the settings of now', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const original = await fired(hook, { ...BUY, event_id: 'key', source_seq: 7, sent_at: ago(20) });
    await bodyOf(hook.patch('/targets/main', { settings: { multiplier: 2 } }));
    const answers = await Promise.all(
      [['main'], [first.id], ['Main', first.id]].map((to) => resend(hook, original, to)),
    );
    expect(answers.map(({ body }) => body.replayed).sort()).toEqual([false, true, true]);

    const { id, received_at } = answers[0].body;
    const fresh = { id, source: 'resend', original: original.alert, event_id: null, sent_at: received_at };
    for (const answer of answers)
      expect(answer).toMatchObject({ status: 202, body: { ...fresh, deliveries: [{ account: first.id }] } });
    const job = await jobOf(stack, { alert: id });
    expect([job.firing.seq, job.settings]).toEqual([undefined, { multiplier: 2 }]);
    const { items } = await bodyOf(stack.api.get('/v1/audit?limit=200'));
    expect(items.filter(({ details }) => details.original === original.alert)).toMatchObject([
      { action: 'hook.resend' },
    ]);

    expect(await resend(hook, original, [second.id])).toMatchObject({ status: 409, body: { error: 'key_reused' } });
    await stack.sql('UPDATE alerts SET received_at = ? WHERE id = ?', [new Date(Date.now() - 8 * DAY_MS), id]);
    expect((await resend(hook, original, [second.id])).body).toMatchObject({ replayed: false });
  });

  it('is marked on both alerts, which a duplicate is not', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const original = await fired(hook, BUY);
    await fired(hook, BUY);
    const { id, received_at } = (await resend(hook, original, ['main'])).body;
    expect((await hook.alert(original.alert)).resends).toEqual([{ id, received_at }]);
    expect(await logOf(hook)).toMatchObject([
      { id, source: 'resend', original: original.alert, resend_count: 0 },
      { reason: 'duplicate', resend_count: 0 },
      { id: original.alert, resend_count: 1 },
    ]);
  });

  it('sends nothing unless every named target can have it', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const [alert, narrow] = [await fired(hook, BUY), await fired(hook, { ...BUY, accounts: ['main'] })];
    const refusal = async (of) => {
      const { status, body } = await resend(hook, of, [first.id, second.id]);
      return [status, body.error, body.reason].join(' ');
    };
    const mark = (set) =>
      stack.sql('UPDATE deliveries SET ? WHERE instruction_id = ? AND account_id = ?', [set, alert.alert, second.id]);

    expect(await refusal(narrow)).toBe('409 not_resendable no_delivery');
    expect(await refusal(await fired(hook, { ...BUY, test: true }))).toBe('409 not_resendable not_accepted');
    expect((await resend(hook, alert, ['nobody'])).body.error).toBe('no_such_target');
    await mark({ state: 'unknown', due_at: new Date(Date.now() + DAY_MS) });
    expect(await refusal(alert)).toBe('409 not_resendable unfinished');
    await mark({ state: 'partial', due_at: null });
    expect(await refusal(alert)).toBe('409 not_resendable partly_done');
    await mark({ state: 'refused', reason: 'restored' });
    expect(await refusal(alert)).toBe('409 not_resendable restored');
    await bodyOf(hook.post('/pause'));
    expect(await refusal(alert)).toBe('409 not_resendable hook_paused');
    expect(await logOf(hook)).toHaveLength(3);
  });

  it('trades once on an account, whichever sending of the alert is sent again, and however many at once', async () => {
    const [filled, missed] = await Promise.all([stack.paperAccount(), stack.paperAccount()]);
    const hook = await createHook(stack, { targets: [filled, { account: missed, enabled: false }] });
    const original = { alert: (await hook.run(BUY)).id };
    expect((await resend(hook, original, [filled.id])).body).toMatchObject({ reason: 'already_done' });
    const refused = { alert: (await resend(hook, original, [missed.id], 'a')).body.id };
    const refusedAgain = { alert: (await resend(hook, refused, [missed.id], 'b')).body.id };
    await bodyOf(hook.patch(`/targets/${missed.id}`, { enabled: true }));

    const sendings = [original, refused, refusedAgain];
    const answers = await Promise.all(sendings.map((of, index) => resend(hook, of, [missed.id], `at once ${index}`)));
    expect(answers.map(({ status }) => status).sort()).toEqual([202, 409, 409]);
    await hook.outcome(answers.find(({ status }) => status === 202).body.id);
    for (const of of sendings) expect((await resend(hook, of, [missed.id])).body.reason).toBe('already_done');
    expect([await filled.sends(), await missed.sends()]).toEqual([1, 1]);
  });
});

it('an alert goes after 90 days, with its deliveries, unless one is unfinished', async () => {
  const hook = await createHook(stack, { targets: DISABLED });
  const aged = async (days: number) => {
    const { alert } = await fired(hook, { ...BUY, event_id: `${days}` });
    const id = firstIdAt('alr', new Date(Date.now() - days * DAY_MS)) + alert.slice(-16);
    await stack.sql('UPDATE alerts SET id = ? WHERE id = ?', [id, alert]);
    await stack.sql('UPDATE deliveries SET instruction_id = ? WHERE instruction_id = ?', [id, alert]);
    return id;
  };
  const [young, , unfinished] = [await aged(89), await aged(91), await aged(92)];
  // A due time far ahead would be brought forward, as after a change of the clock. So it is put off again and again.
  const putOff = () =>
    stack.sql('UPDATE deliveries SET due_at = ? WHERE instruction_id = ? ORDER BY id LIMIT 1', [
      new Date(Date.now() + MAX_BACK_OFF_MS),
      unfinished,
    ]);
  await putOff();

  const worker = await stack.addGateway('worker');
  await eventually(async () => {
    await putOff();
    expect(idsOf(await logOf(hook))).toEqual([young, unfinished]);
  });
  expect(await stack.sql('SELECT id FROM deliveries WHERE owner_id = ?', [hook.id])).toHaveLength(4);
  await worker.kill();
});
