/** From a hook's URL to its log. What deliveries then do is tested elsewhere. */
import { connect } from 'node:net';
import { describe, expect, it } from 'vitest';
import { firstIdAt } from '../../dist/platform/ids.js';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { createHook } from './hook-client.mjs';
import { BUY, ago, disabledTargets, fired, jobOf, logOf } from './logged.js';

const stack = await useStack({ databaseProxy: true, env: { LOG_LEVEL: 'debug' } });
stack.env.TRUST_PROXY = 'loopback';
const [behindProxy, first, second] = await Promise.all([
  stack.addGateway('api'),
  stack.paperAccount(),
  stack.paperAccount(),
]);

const CLOSE = { action: 'close', symbol: 'FX:EURUSD' };
const REVERSE = { ...BUY, action: 'reverse' };
const DISABLED = disabledTargets(first, second);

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
        hook: hook.id,
        source: 'url',
        raw,
        action: 'open',
        symbol: 'FX:EURUSD',
        tag: 'ema',
        event_id: 'e1',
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
    expect(await stack.sql('SELECT id FROM deliveries WHERE owner_id = ?', [hook.id])).toHaveLength(2);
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
      const line = await stack.sql('SELECT job FROM deliveries WHERE owner_id = ? AND account_id = ? ORDER BY id', [
        hook.id,
        first.id,
      ]);
      expect(line.map(({ job }) => JSON.parse(job).instruction.eventId)).toEqual(sent);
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
    expect((await jobOf(stack, await fired(hook, { ...REVERSE, ...old }))).barred).toMatchObject({ reason: 'stale' });
    expect(await jobOf(stack, await fired(hook, { ...CLOSE, ...old }))).not.toHaveProperty('barred');
    expect((await jobOf(stack, await fired(hook, { ...CLOSE, ...ahead }))).firing).not.toHaveProperty('sentAtMs');
    const patient = await jobOf(stack, await fired(hook, { ...BUY, ...old, max_age: 300 }));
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
    expect((await jobOf(stack, await fired(hook, REVERSE))).barred).toMatchObject({ reason: 'quota' });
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

describe('outages', () => {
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

  it('an alert that could not be stored gives its quota back', async () => {
    const hook = await createHook(stack, { targets: DISABLED, quota: 2, repeatWindowS: 0 });
    await stack.sql(`ALTER TABLE deliveries ADD CONSTRAINT broken CHECK (owner_id <> '${hook.id}')`);
    expect(await verdicts(hook, [BUY, BUY, BUY])).toEqual([503, 503, 503]);
    await stack.sql('ALTER TABLE deliveries DROP CONSTRAINT broken');
    expect(await verdicts(hook, [BUY, BUY, BUY])).toEqual(['accepted', 'accepted', 429]);
  });

  it('the quota holds without Redis', async () => {
    await stack.redis.stop();
    const hook = await createHook(stack, { quota: 1, repeatWindowS: 0 });
    expect(await verdicts(hook, [BUY, BUY, CLOSE])).toEqual(['accepted', 429, 'accepted']);
  });
});
