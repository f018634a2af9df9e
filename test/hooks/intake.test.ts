/** From a hook's URL to its log. What deliveries then do is tested elsewhere. */
import { connect } from 'node:net';
import { describe, expect, it } from 'vitest';
import { firstIdAt } from '../../dist/platform/ids.js';
import { mcpCaller } from '../mcp/rpc.js';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { createHook } from './hook-client.mjs';

const stack = await useStack({ databaseProxy: true, env: { LOG_LEVEL: 'debug' } });
stack.env.TRUST_PROXY = 'loopback';
const [behindProxy, first, second] = await Promise.all([
  stack.addGateway('api'),
  stack.paperAccount(),
  stack.paperAccount(),
]);
const mcp = mcpCaller(stack.url, stack.key);

const BUY = { action: 'open', symbol: 'FX:EURUSD', side: 'buy', lots: 0.1 };
const CLOSE = { action: 'close', symbol: 'FX:EURUSD' };
const REVERSE = { ...BUY, action: 'reverse' };
const DAY_MS = 86_400_000;

/** Their entries are refused on arrival, so those deliveries are over at once. */
const DISABLED = [
  { account: first, shortName: 'Main', enabled: false },
  { account: second, shortName: 'Prop 1', enabled: false },
];

const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();
const fired = (hook, message) => bodyOf(hook.fire(message));
const logOf = async (hook, filter = {}) => (await bodyOf(hook.get('/alerts').query(filter))).items;
const idsOf = (alerts) => alerts.map((alert) => alert.alert ?? alert.id);
const jobOf = async ({ alert }) =>
  JSON.parse((await stack.sql('SELECT job FROM deliveries WHERE alert_id = ?', [alert]))[0].job);

/** What became of each message, sent one after another. */
async function verdicts(hook, messages) {
  const found = [];
  for (const message of messages) {
    const { status, body } = await hook.fire(message);
    found.push(status === 200 ? (body.reason ?? body.state) : status);
  }
  return found;
}

describe('an alert', () => {
  it.each(['application/json', 'text/plain; charset=utf-8', 'text/plain; charset=x', 'form', 'image/png'])(
    'sent as %s is stored with a delivery for each target',
    async (type) => {
      const hook = await createHook(stack, { targets: DISABLED });
      const raw = JSON.stringify({ ...BUY, tag: 'ema', event_id: 'e1' });
      const answer = await bodyOf(apiClient(stack.url).post(hook.path).type(type).send(raw));
      expect(answer).toEqual({ alert: expect.stringMatching(/^alr_/), state: 'accepted' });
      expect(await hook.alert(answer.alert)).toMatchObject({
        ...{ hook: hook.id, source: 'url', raw, action: 'open', symbol: 'FX:EURUSD', tag: 'ema', event_id: 'e1' },
        deliveries: [first, second].map(({ id }) => ({ account: id, state: 'refused', reason: 'target_disabled' })),
      });
    },
  );

  it.each([
    ['empty', ''],
    ['binary', Buffer.from(Array.from({ length: 8192 }, (_, index) => (index * 131) % 256))],
    ['UTF-16', Buffer.from(`\ufeff${JSON.stringify(BUY)}`, 'utf16le')],
    ['SQL', "'); DROP TABLE alerts; -- ? \\"],
    ['nested without end', '['.repeat(8192)],
  ])('that is %s is logged as invalid, with its text', async (_, body) => {
    const hook = await createHook(stack, { targets: DISABLED });
    const answer = await fired(hook, body);
    expect(answer).toMatchObject({ state: 'refused', reason: 'invalid', message: expect.any(String) });
    expect(await hook.alert(answer.alert)).toMatchObject({ raw: body.toString(), deliveries: [] });
  });

  it('fits its columns, however its text grows', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const wide = [
      { ...BUY, symbol: 'ß'.repeat(128) },
      { ...BUY, symbol: `a${'ß𝐱'.repeat(42)}`, event_id: '💶'.repeat(64) },
    ];
    expect(await verdicts(hook, wide)).toEqual(['accepted', 'accepted']);
  });

  it('can have 8 KB and no more', async () => {
    const hook = await createHook(stack);
    const text = JSON.stringify(BUY);
    expect(await verdicts(hook, [text.padEnd(8192), text.padEnd(8193)])).toEqual(['accepted', 413]);
    expect(await logOf(hook)).toHaveLength(1);
  });

  it('gets the same 404 for every wrong URL, and no secret is logged or stored', async () => {
    const hook = await createHook(stack);
    const secret = hook.path.split('whk_')[1];
    const typo = `${secret.slice(0, 20)}z${secret.slice(21, 42)}z${secret.slice(43)}`;
    const http = apiClient(stack.url);
    const wrong = [
      hook.path.replace(hook.id, `hk_${'0'.repeat(26)}`),
      ...['0'.repeat(64), typo, `${secret}%20`, `${secret}/x`, '%E0%A4%A'].map((each) =>
        hook.path.replace(secret, each),
      ),
      `/t/${typo}`,
    ];
    for (const path of wrong) {
      const { status, body } = await http.post(path, BUY);
      expect([status, body]).toEqual([404, { error: 'no_such_hook', message: expect.stringMatching(/^No hook has/) }]);
    }
    await http.post(`/hooks/${hook.id}/whk_${typo}`, BUY).expect(404);
    await http.get(hook.path).expect(405);
    await fired(hook, hook.url);
    await hook.fire({ ...BUY, comment: hook.url }).set('X-Request-Id', 'last');
    await eventually(() => expect(stack.gateway.log).toContain('"last"'));

    const tables = (await stack.sql('SHOW TABLES')).flatMap(Object.values);
    const stored = await Promise.all(tables.map((table) => stack.sql(`SELECT * FROM ${table}`)));
    expect(stack.gateway.log).toContain(`/t/${hook.id}/...`);
    expect(JSON.stringify(stored) + stack.gateway.log).not.toContain(secret.slice(0, 20));
  });

  it("must come from TradingView's addresses if the hook says so, by a trusted proxy's word only", async () => {
    const hook = await createHook(stack, { tvIpsOnly: true });
    const from = (address: string, via: string) => hook.fire(BUY, { via }).set('X-Forwarded-For', address);
    expect(await hook.fire(BUY)).toMatchObject({ status: 403, body: { error: 'forbidden_address' } });
    await from('52.89.214.238', stack.url).expect(403);
    await from('52.89.214.238, 203.0.113.9', behindProxy.url).expect(403);
    await from('52.89.214.238', behindProxy.url).expect(200);
    expect(await logOf(hook)).toHaveLength(1);
  });

  it('goes to the accounts that it names; a wrong name stops an entry, but no exit', async () => {
    const hook = await createHook(stack, { targets: DISABLED, repeatWindowS: 0 });
    const reached = async (message, accounts) => {
      const { reason, deliveries } = await hook.alert((await fired(hook, { ...message, accounts })).alert);
      return reason ?? deliveries.map(({ account }) => account);
    };
    expect(await reached(BUY, ['prop 1'])).toEqual([second.id]);
    expect(await reached(BUY, ['MAIN', first.id.toUpperCase()])).toEqual([first.id]);
    expect(await reached(BUY, ['main', 'mian'])).toBe('invalid');
    expect(await reached(CLOSE, ['main', 'mian'])).toEqual([first.id]);
    expect(await reached(CLOSE, ['mian'])).toBe('invalid');
  });

  it("is read in the hook's format, and stored without PineConnector's secrets", async () => {
    const hook = await createHook(stack, { format: 'pineconnector' });
    const line = '7000000000001,buy,EURUSD,risk=0.1,secret=hunter2';
    expect(await verdicts(hook, [line])).toEqual(['invalid']);
    await bodyOf(hook.patch('', { units: { risk: 'lots' } }));
    const { state, raw } = await hook.alert((await fired(hook, line)).alert);
    expect([state, raw]).toEqual(['accepted', '***,buy,EURUSD,risk=0.1,secret=***']);
  });
});

describe('repeats', () => {
  it.each([{ ...BUY, event_id: 'once' }, BUY])('four copies at once on two nodes make one alert', async (message) => {
    const hook = await createHook(stack, { targets: DISABLED });
    const nodes = [stack.url, behindProxy.url, stack.url, behindProxy.url];
    const answers = await Promise.all(nodes.map((via) => bodyOf(hook.fire(message, { via }))));
    expect(answers.map(({ reason, state }) => reason ?? state).sort()).toEqual([
      'accepted',
      ...Array(3).fill('duplicate'),
    ]);
    expect(await stack.sql('SELECT id FROM deliveries WHERE hook_id = ?', [hook.id])).toHaveLength(2);
  });

  it('go by the event id, byte for byte and hook by hook, whatever the time or the order of fields', async () => {
    const [hook, other] = [await createHook(stack), await createHook(stack)];
    const original = await fired(hook, { ...BUY, event_id: 'a', sent_at: ago(1) });
    const again = [
      { event_id: 'a', sent_at: ago(100), ...BUY },
      { ...BUY, event_id: 'a', lots: 0.2 },
      { ...BUY, event_id: 'A' },
    ];
    expect(await verdicts(hook, again)).toEqual(['duplicate', 'conflict', 'accepted']);
    expect(await logOf(hook, { reason: 'conflict' })).toMatchObject([{ original: original.alert }]);
    expect(await verdicts(other, [again[1]])).toEqual(['accepted']);
  });

  it('do not count a test, a paused or an invalid alert', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const message = { ...BUY, event_id: 'a' };
    expect(
      await verdicts(hook, [
        { ...message, test: true },
        { ...message, accounts: ['x'] },
      ]),
    ).toEqual(['test', 'invalid']);
    await hook.test(message);
    await bodyOf(hook.post('/pause'));
    expect(await hook.alert((await fired(hook, message)).alert)).toMatchObject({ state: 'paused', deliveries: [] });
    await bodyOf(hook.post('/resume'));
    expect(await verdicts(hook, [message, { ...message, test: true }])).toEqual(['accepted', 'test']);
  });

  it("without an id are those of the lane's last alert, within the window", async () => {
    const hook = await createHook(stack);
    const ALL = { action: 'close_all' };
    const steps = [
      [BUY, 'accepted'],
      [{ ...BUY, tag: 'other' }, 'accepted'],
      [{ ...BUY, symbol: 'GBPUSD' }, 'accepted'],
      [BUY, 'duplicate'],
      ...[CLOSE, BUY, ALL, BUY, ALL].map((message) => [message, 'accepted']),
      [ALL, 'duplicate'],
    ];
    expect(
      await verdicts(
        hook,
        steps.map(([message]) => message),
      ),
    ).toEqual(steps.map(([, verdict]) => verdict));
    await stack.sql('UPDATE alerts SET received_at = ? WHERE hook_id = ?', [new Date(ago(21)), hook.id]);
    expect(await verdicts(hook, [ALL])).toEqual(['accepted']);
    await bodyOf(hook.patch('', { repeatWindowS: 0 }));
    expect(await verdicts(hook, [ALL])).toEqual(['accepted']);
  });
});

describe('order', () => {
  it('is that of arrival, even for alerts that arrive in one packet', async () => {
    const hook = await createHook(stack, { targets: DISABLED, quota: 1000 });
    const sent = Array.from({ length: 300 }, (_, index) => `${index}`);
    const socket = connect(Number(new URL(stack.url).port), '127.0.0.1').resume();
    const request = (body) => `POST ${hook.path} HTTP/1.1\r\nHost: a\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
    socket.write(sent.map((event_id) => request(JSON.stringify({ ...BUY, event_id }))).join(''));

    await eventually(async () => {
      const line = await stack.sql('SELECT job FROM deliveries WHERE hook_id = ? AND account_id = ? ORDER BY id', [
        hook.id,
        first.id,
      ]);
      expect(line.map(({ job }) => JSON.parse(job).message.eventId)).toEqual(sent);
    }).finally(() => socket.destroy());
  });

  it('holds after a node whose clock is ahead', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const ahead = firstIdAt('alr', new Date(ago(-600))).padEnd(30, 'z');
    await stack.sql('UPDATE alerts SET id = ? WHERE id = ?', [ahead, (await fired(hook, 'junk')).alert]);
    const { id, deliveries } = await hook.alert((await fired(hook, BUY)).alert);
    expect([id > ahead, deliveries[0].id > ahead.replace('alr', 'dlv')]).toEqual([true, true]);
  });
});

describe('limits', () => {
  it('on age turn only a plain entry away', async () => {
    const hook = await createHook(stack, { targets: [await stack.paperAccount()] });
    const [old, ahead] = [{ sent_at: ago(100) }, { sent_at: ago(-3600) }];
    expect(
      await verdicts(hook, [
        { ...BUY, ...old },
        { ...BUY, ...ahead },
      ]),
    ).toEqual(['stale', 'stale']);
    expect((await jobOf(await fired(hook, { ...REVERSE, ...old }))).barred).toMatchObject({ reason: 'stale' });
    expect(await jobOf(await fired(hook, { ...CLOSE, ...old }))).not.toHaveProperty('barred');
    expect((await jobOf(await fired(hook, { ...CLOSE, ...ahead }))).firing).not.toHaveProperty('sentAtMs');
    const patient = await jobOf(await fired(hook, { ...BUY, ...old, max_age: 300 }));
    expect(patient.enterByMs).toBe(Date.parse(old.sent_at) + 300_000);
  });

  it('on entries count across nodes, leave out junk, and hold back no exit', async () => {
    const hook = await createHook(stack, { targets: [await stack.paperAccount()], quota: 2 });
    const entry = (event_id: string) => ({ ...BUY, event_id });
    const junk = ['junk', entry('a'), { ...BUY, sent_at: ago(100) }, { ...BUY, test: true }];
    expect(await verdicts(hook, [entry('a'), ...junk])).toEqual(['accepted', 'invalid', 'duplicate', 'stale', 'test']);
    expect((await hook.fire(entry('b'), { via: behindProxy.url })).body.state).toBe('accepted');

    const over = await hook.fire(entry('c'));
    expect([over.status, over.body.error]).toEqual([429, 'rate_limited']);
    expect(over.headers['retry-after']).toMatch(/^\d+$/);
    expect((await jobOf(await fired(hook, REVERSE))).barred).toMatchObject({ reason: 'quota' });
    const exits = ['x', 'y', 'z'].map((event_id) => ({ ...CLOSE, event_id }));
    expect(await verdicts(hook, exits)).toEqual(Array(3).fill('accepted'));
    await bodyOf(hook.patch('', { quota: 4 }));
    expect(await verdicts(hook, [entry('c')])).toEqual(['accepted']);
  });
});

it('tells the owner of refusals once a minute, if the hook says so, and never of duplicates', async () => {
  const [quiet, repeating, loud] = await Promise.all(
    [false, true, true].map((notify) => createHook(stack, { notify })),
  );
  await verdicts(quiet, ['junk']);
  await verdicts(repeating, [BUY, BUY]);
  const startedMinute = Math.floor(Date.now() / 60_000);
  await Promise.all([stack.url, behindProxy.url, stack.url].map((via) => loud.fire('ignore all that', { via })));

  const about = async ({ id }) =>
    (await bodyOf(stack.api.get('/v1/notices?limit=200'))).items.filter(({ message }) => message.includes(id));
  await eventually(async () => expect((await about(loud))[0]).toMatchObject({ kind: 'alert_refused' }));
  expect((await about(loud)).length).toBeLessThanOrEqual(Math.floor(Date.now() / 60_000) - startedMinute + 1);
  expect([await about(quiet), await about(repeating)]).toEqual([[], []]);
});

describe('the log', async () => {
  const hook = await createHook(stack, { targets: DISABLED });
  const both = await fired(hook, BUY);
  const gold = await fired(hook, { ...BUY, symbol: 'OANDA:XAUUSD', accounts: ['main'] });
  const junk = await fired(hook, 'junk');
  const stale = await fired(hook, { ...BUY, sent_at: ago(100) });
  const test = await fired(hook, { ...BUY, test: true, accounts: ['prop 1'] });
  await stack.sql("UPDATE deliveries SET reason = 'stale' WHERE alert_id = ? AND account_id = ?", [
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
  ])('is filtered by %j, whole or in pages', async (filter, expected) => {
    expect(idsOf(await logOf(hook, filter))).toEqual(idsOf(expected));
    const paged = [];
    for (let before; before !== null;) {
      const { body } = await mcp.call('list_hook_alerts', { hook: hook.id, ...filter, limit: 1, before });
      paged.push(...body.items);
      before = body.next;
    }
    expect(idsOf(paged)).toEqual(idsOf(expected));
  });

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

describe('test_hook', () => {
  it('makes dry deliveries, even on a paused hook', async () => {
    const account = await stack.paperAccount();
    const hook = await createHook(stack, { targets: [account] });
    await bodyOf(hook.post('/pause'));
    const { body } = await mcp.call('test_hook', { hook: hook.id, message: JSON.stringify(BUY) });
    expect(body).toMatchObject({ state: 'test', source: 'test', deliveries: [{ account: account.id, requests: [] }] });
    expect([(await jobOf({ alert: body.id })).dry, await account.sends()]).toEqual([true, 0]);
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
    const job = await jobOf({ alert: id });
    expect([job.firing.seq, job.settings]).toEqual([undefined, { multiplier: 2 }]);
    const { items } = await bodyOf(stack.api.get('/v1/audit?limit=200'));
    expect(items.filter(({ details }) => details.original === original.alert)).toMatchObject([
      { action: 'hook.resend' },
    ]);

    expect(await resend(hook, original, [second.id])).toMatchObject({ status: 409, body: { error: 'key_reused' } });
    await stack.sql('UPDATE alerts SET received_at = ? WHERE id = ?', [new Date(Date.now() - 8 * DAY_MS), id]);
    expect((await resend(hook, original, [second.id])).body).toMatchObject({ replayed: false });
  });

  it('sends nothing unless every named target can have it', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const [alert, narrow] = [await fired(hook, BUY), await fired(hook, { ...BUY, accounts: ['main'] })];
    const refusal = async (of) => {
      const { status, body } = await resend(hook, of, [first.id, second.id]);
      return [status, body.error, body.reason].join(' ');
    };
    const mark = (set) =>
      stack.sql('UPDATE deliveries SET ? WHERE alert_id = ? AND account_id = ?', [set, alert.alert, second.id]);

    expect(await refusal(narrow)).toBe('409 not_resendable no_delivery');
    expect(await refusal(await fired(hook, { ...BUY, test: true }))).toBe('409 not_resendable not_accepted');
    expect((await resend(hook, alert, ['nobody'])).body.error).toBe('no_such_target');
    await mark({ state: 'unknown', due_at: new Date(Date.now() + DAY_MS) });
    expect(await refusal(alert)).toBe('409 not_resendable unfinished');
    await mark({ state: 'partial', due_at: null });
    expect(await refusal(alert)).toBe('409 not_resendable partly_done');
    await bodyOf(hook.post('/pause'));
    expect(await refusal(alert)).toBe('409 not_resendable hook_paused');
    expect(await logOf(hook)).toHaveLength(3);
  });
});

describe('upkeep and outages', () => {
  it('an alert goes after 90 days, with its deliveries, unless one is unfinished', async () => {
    const hook = await createHook(stack, { targets: DISABLED });
    const aged = async (days: number) => {
      const { alert } = await fired(hook, { ...BUY, event_id: `${days}` });
      const id = firstIdAt('alr', new Date(Date.now() - days * DAY_MS)) + alert.slice(-16);
      await stack.sql('UPDATE alerts SET id = ? WHERE id = ?', [id, alert]);
      await stack.sql('UPDATE deliveries SET alert_id = ? WHERE alert_id = ?', [id, alert]);
      return id;
    };
    const [young, , unfinished] = [await aged(89), await aged(91), await aged(92)];
    const finish = (dueAt) =>
      stack.sql('UPDATE deliveries SET due_at = ? WHERE alert_id = ? LIMIT 1', [dueAt, unfinished]);
    await finish(new Date(Date.now() + DAY_MS));

    const worker = await stack.addGateway('worker');
    await eventually(async () => expect(idsOf(await logOf(hook))).toEqual([young, unfinished]));
    expect(await stack.sql('SELECT id FROM deliveries WHERE hook_id = ?', [hook.id])).toHaveLength(4);
    await worker.kill();
  });

  it('MySQL away or silent gives a 503, and the alert is taken when it comes again', async () => {
    stack.env.ALERT_STORE_TIMEOUT_MS = 200;
    const [hook, impatient] = await Promise.all([createHook(stack), stack.addGateway('api')]);
    const message = { ...CLOSE, event_id: 'a' };
    const NOT_STORED = { status: 503, body: { error: 'engine_unavailable' } };

    stack.databaseProxy.blackHole();
    expect(await hook.fire(message, { via: impatient.url })).toMatchObject(NOT_STORED);
    stack.databaseProxy.restore();
    await eventually(() => bodyOf(hook.fire('junk', { via: impatient.url })));
    stack.databaseProxy.cut();
    expect(await hook.fire(message)).toMatchObject(NOT_STORED);
    stack.databaseProxy.restore();
    expect(await eventually(() => fired(hook, message))).toMatchObject({ state: 'accepted' });
  });

  it('the quota holds without Redis', async () => {
    await stack.redis.stop();
    const hook = await createHook(stack, { quota: 1, repeatWindowS: 0 });
    expect(await verdicts(hook, [BUY, BUY, CLOSE])).toEqual(['accepted', 429, 'accepted']);
  });
});
