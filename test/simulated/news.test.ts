/** The news calendar from its three sources, and the entries that it bars. The feed is a server of this test's own. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { ruleOf } from '../guard/limited.js';
import { createHook } from '../hooks/hook-client.mjs';
import { mcpCaller } from '../mcp/rpc.js';
import { untilConnected } from '../promises/trading.js';
import { seedConnection, seedPerson } from '../support/people.mjs';
import { apiClient, bodyOf, Clock, eventually, useSimulatedStack } from '../support/simulated/index.js';

const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
const RULE = { news: [{ impact: 'high', minutes_before: 2, minutes_after: 2, action: 'bar_entries' }] };
const HEADER = 'Date,Currency,Impact,Event';

const feed = { calls: 0, answer: { status: 404, body: '', headers: {} } };
const server = createServer((_, response) => {
  feed.calls++;
  response.writeHead(feed.answer.status, feed.answer.headers).end(feed.answer.body);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => server.close().closeAllConnections());
const answerWith = (body, status = 200, headers = {}) =>
  (feed.answer = { status, headers, body: typeof body === 'string' ? body : JSON.stringify(body) });

// A Monday.
const stack = await useSimulatedStack({
  at: '2051-01-02T08:00:00Z',
  env: { NEWS_FEED_URL: `http://127.0.0.1:${server.address().port}/week.json` },
});

const inMs = (ms: number) => new Date(Clock.nowMs() + ms).toISOString();

async function skipTo(time: string) {
  await stack.time.skipTo(Date.parse(time));
  await stack.sql('UPDATE sessions SET expires_at = ?', [new Date(Clock.nowMs() + DAY_MS)]);
  await stack.time.sleep(3000);
}

async function scene(limits: object = RULE) {
  const workspace = await stack.newWorkspace();
  const owner = await seedPerson(stack, { workspace: workspace.id });
  const account = await workspace.paperAccount({ name: 'Main' });
  await bodyOf(account.put('/limits', limits));
  const base = `/v1/workspaces/${workspace.id}/news`;
  const attention = async () => (await bodyOf(owner.get(`/v1/workspaces/${workspace.id}/attention`))).items;
  return {
    workspace,
    owner,
    account,
    base,
    add: (time: string, fields = {}) =>
      bodyOf(owner.post(`${base}/events`, { time, currency: 'USD', title: 'Jobs', ...fields })),
    complete: (until = inMs(DAY_MS)) => bodyOf(owner.put(`${base}/completeness`, { complete_until: until })),
    upload: (rows: string[], fields = {}) =>
      owner.post(`${base}/uploads`, { file: [HEADER, ...rows].join('\n'), ...fields }),
    news: (query = '') => bodyOf(workspace.api.get(`/v1/news${query}`)),
    buy: async (symbol = 'EURUSD') => {
      await untilConnected(account);
      return ruleOf(account.placeOrder({ ...BUY, symbol }));
    },
    bars: async () => (await bodyOf(account.get('/risk'))).entries_barred_by,
    alarms: (reasons: string[]) =>
      eventually(
        async () => {
          const items = (await attention()).filter(({ kind }) => kind === 'news_calendar');
          expect(items.map(({ facts }) => facts.reason)).toEqual(reasons);
          return items;
        },
        { timeoutMs: 90_000 },
      ),
  };
}

const titlesIn = ({ events }) => events.map(({ time, title }) => `${time.slice(5, 16)} ${title}`);

describe('a news rule', () => {
  it("bars entries from every source on the event's currency, for its window", async () => {
    const { workspace, account, add, complete, buy, bars } = await scene();
    await complete();
    const [time, over] = [inMs(5 * MINUTE_MS), inMs(7 * MINUTE_MS).replace(/\.\d+/, '.000')];
    await add(time, { currency: 'gbp', title: 'The "big" one' });
    expect(await buy('GBPUSD')).toBe('completed');

    await skipTo(inMs(3 * MINUTE_MS));
    expect((await account.placeOrder({ ...BUY, symbol: 'GBPUSD' })).body).toMatchObject({
      error: 'limit_exceeded',
      rule: 'news',
      limit: over,
      message: expect.stringContaining(`until ${over}, because of the GBP event "The 'big' one".`),
    });
    const hook = await createHook(workspace, { targets: [account] });
    const alert = await hook.run({ action: 'open', symbol: 'GBPUSD', side: 'buy', lots: 0.1 });
    expect(alert.deliveries).toMatchObject([{ reason: 'limit_exceeded' }]);
    expect([await buy(), await bars()]).toEqual(['completed', []]);

    await skipTo(over);
    expect(await buy('GBPUSD')).toBe('completed');
  });

  it("gives gold and an index the dollar's events, unless the limits say otherwise", async () => {
    const { add, complete, buy, news } = await scene({ ...RULE, symbol_currencies: { BTCUSD: [] } });
    await complete();
    await add(inMs(MINUTE_MS));
    expect([await buy('XAUUSD'), await buy('US500'), await buy('BTCUSD')]).toEqual(['news', 'news', 'completed']);
    expect((await news('?account=Main&symbol=XAUUSD')).events).toMatchObject([{ entries_barred: {} }]);
    expect((await news('?account=Main&symbol=BTCUSD')).events).toEqual([]);
    expect((await news('?symbol=eurgbp')).events).toEqual([]);
  });

  it('bars a change that adds risk, and lets every way out pass', async () => {
    const { account, add, complete, bars } = await scene();
    await complete();
    const { position } = (await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }))).result;
    const { order } = (await bodyOf(account.placeOrder({ ...BUY_LIMIT, sl: 1.04 }))).result;
    await add(inMs(MINUTE_MS), { currency: 'All' });
    expect(await bars()).toMatchObject([{ reason: 'news', until: expect.any(String) }]);

    const levels = (body) => ruleOf(account.patch(`/positions/${position}`, body));
    const modify = (body) => ruleOf(account.patch(`/orders/${order}`, body));
    expect([await levels({ sl: 1.08 }), await levels({ sl: 0 })]).toEqual(['news', 'news']);
    expect([await modify({ price: 1.06 }), await modify({ sl: 1.03 })]).toEqual(['news', 'news']);
    const passed = [
      await levels({ sl: 1.095 }),
      await levels({ tp: 1.2 }),
      await modify({ sl: 1.045 }),
      await ruleOf(account.delete(`/orders/${order}`)),
      await ruleOf(account.close(position)),
    ];
    expect(passed).toEqual(Array(5).fill('completed'));
  });

  it('lets a market order take lots off a netted position, and no more', async () => {
    const { workspace } = await scene({});
    const account = await workspace.paperAccount({ margin_mode: 'netting' });
    await bodyOf(account.placeOrder({ ...BUY, volume: 0.2 }));
    await bodyOf(account.put('/limits', RULE));
    const sell = (volume: number) => ruleOf(account.placeOrder({ ...BUY, type: 'sell', volume }));
    expect([await sell(0.3), await sell(0.1)]).toEqual(['news', 'completed']);
    expect(await account.positions()).toMatchObject([{ volume: 0.1 }]);
  });

  it('bars entries while the calendar is out of date, warns before, and clears by itself', async () => {
    const { account, add, complete, buy, bars, alarms, news } = await scene();
    await add(inMs(100 * DAY_MS));
    expect((await account.placeOrder(BUY)).body.message).toContain('The news calendar is out of date');
    expect(await bars()).toMatchObject([{ reason: 'news_calendar' }]);
    expect(await news()).toMatchObject({ up_to_date: false, complete_until: null });
    expect(await alarms(['calendar_out_of_date'])).toMatchObject([{ cure: { path: '/news' } }]);

    await complete(inMs(7 * HOUR_MS));
    await alarms([]);
    expect([await buy(), await bars()]).toEqual(['completed', []]);
    await skipTo(inMs(HOUR_MS));
    await alarms(['calendar_running_out']);
    expect(await buy()).toBe('completed');
    await skipTo(inMs(6 * HOUR_MS));
    expect(await buy()).toBe('news');
    await complete();
    await alarms([]);
  });

  it("follows another process's change whose event was lost", async () => {
    const { workspace, complete, buy } = await scene();
    await complete();
    expect(await buy()).toBe('completed');
    await stack.sql("UPDATE news_calendars SET complete = '[]', revision = revision + 1 WHERE id = ?", [workspace.id]);
    await stack.sql('INSERT INTO lost_events SET id = 1, total = 1 ON DUPLICATE KEY UPDATE total = total + 1');
    await stack.time.sleep(1500);
    expect(await buy()).toBe('news');
  });
});

describe("a workspace's calendar", () => {
  it('takes an upload whole, once, and for itself alone', async () => {
    const [{ upload, news, buy }, other] = [await scene(), await scene({})];
    const rows = ['2051-01-04 14:00,USD,High,Rates', '2051-01-06 08:30,USD,High,Jobs'];
    expect((await upload(rows)).body.message).toMatch(/line 2.*`zone`/);
    expect((await upload([...rows, 'soon,USD,High,Vote'], { zone: 'UTC' })).status).toBe(422);
    expect((await news()).events).toEqual([]);

    const zone = 'America/New_York';
    expect(await bodyOf(upload(rows, { zone }))).toMatchObject({
      added: 2,
      complete_until: '2051-01-07T05:00:00.000Z',
    });
    expect(await bodyOf(upload(rows, { zone }))).toMatchObject({ added: 0, unchanged: 2, removed: 0 });
    await bodyOf(upload(['2051-01-05 12:00Z,GBP,High,Rates']));
    await bodyOf(upload([rows[0], '2051-01-06 10:00,USD,High,Jobs'], { zone }));
    expect(titlesIn(await news())).toEqual(['01-04T19:00 Rates', '01-05T12:00 Rates', '01-06T15:00 Jobs']);
    expect([await buy(), (await other.news()).events]).toEqual(['completed', []]);

    const later = await bodyOf(upload(['2051-03-01 12:00Z,GBP,High,Rates'], { replace: true }));
    expect([later.removed, later.complete_until, await buy()]).toEqual([3, null, 'news']);
  });

  it('takes a year of events, and refuses more than it states', async () => {
    const { upload } = await scene({});
    const rows = Array.from({ length: 5000 }, (_, index) => `${inMs(index * HOUR_MS)},USD,Low,Figure ${index}`);
    expect(await bodyOf(upload(rows))).toMatchObject({ added: 5000 });
    expect((await upload([`${inMs(0)},EUR,Low,One more`])).body.error).toBe('too_many');
    expect((await upload(['x'.repeat(500_000)])).body.message).toBe('file must have at most 500000 characters.');
    expect((await upload(['x'.repeat(1_100_000)])).body.message).toBe('The body is over 1024 KB.');
  });

  it('lets an app read it and add to it, and only a person relax it', async () => {
    const { workspace, owner, base, add, news } = await scene({});
    const scopes = ['read', 'trade', 'manage'];
    const { token } = await seedConnection(stack, owner, { workspace: workspace.id, scopes });
    const time = inMs(HOUR_MS);
    const { id } = await add(time);
    const app = apiClient(stack.url, token);
    await bodyOf(app.post(`${base}/events`, { time, currency: 'USD', title: 'Jobs', impact: 'low' }));
    const refused = [
      await app.delete(`${base}/events/${id}`),
      await app.put(`${base}/completeness`, { complete_until: time }),
      await app.post(`${base}/uploads`, { file: `${HEADER}\n${time},USD,Low,Jobs` }),
    ];
    expect(refused.map(({ body }) => body.error)).toEqual(Array(3).fill('person_required'));
    const { body } = await mcpCaller(stack.url, token).call('get_news', { currency: 'usd', impact: 'High' });
    expect(body.events).toMatchObject([{ id, impact: 'high' }]);

    await bodyOf(owner.delete(`${base}/events/${id}`));
    expect((await news()).events).toEqual([]);
    const { items } = await bodyOf(owner.get(`/v1/audit?workspace=${workspace.id}`));
    expect(items[0].summary).toContain('removed the USD event "Jobs" from the news calendar');
  });

  it('is kept from the command line, and the gateway follows', async () => {
    const { workspace, buy } = await scene();
    expect(await buy()).toBe('news');
    const path = join(stack.env.DATA_DIR, 'week.csv');
    writeFileSync(path, `\uFEFF${HEADER}\r\n05/01/2051 13:30,USD,High,Jobs\r\n`);
    const hints = ['--zone', 'UTC', '--date-order', 'day_first', '--workspace', workspace.id];
    expect((await stack.cli('news', 'upload', path, ...hints)).stdout).toContain('complete until 6 Jan 2051, 00:00:00');
    await eventually(async () => expect(await buy()).toBe('completed'));
    expect((await stack.cli('news', '--workspace', workspace.id)).stdout).toMatch(
      /13:30:00 UTC +USD +high +Jobs +evt_/,
    );
  });
});

describe('the feed', () => {
  const item = (title: string, date?: string) => ({ title, country: 'USD', date, impact: 'High', forecast: '' });
  const WEEK = [item('Rates', '2051-01-04T14:00:00-05:00'), item('Jobs', '2051-01-06T08:30:00-05:00')];
  const LISTED = ['01-04T19:00 Rates', '01-06T13:30 Jobs'];
  async function fetchAt(time = inMs(61 * MINUTE_MS)) {
    const before = feed.calls;
    await skipTo(time);
    return feed.calls - before;
  }

  it('fills the calendar once an hour, also over a restart', async () => {
    const { news, buy } = await scene();
    expect((await news()).feed).toMatchObject({ fetched_at: null, problem: 'The news feed answered with status 404.' });
    answerWith(WEEK);
    expect(await fetchAt()).toBe(1);
    expect([titlesIn(await news()), await buy()]).toEqual([LISTED, 'completed']);

    const calls = feed.calls;
    await stack.gateway.stop();
    await stack.gateway.start();
    await stack.ready();
    await fetchAt(inMs(55 * MINUTE_MS));
    expect([feed.calls, titlesIn(await news())]).toEqual([calls, LISTED]);
    expect(await fetchAt(inMs(6 * MINUTE_MS))).toBe(1);
  });

  it('is emptied by no bad answer, and waits as long as it is told to', async () => {
    const { news } = await scene({});
    const bad = [
      ['<html>Request Denied</html>', 200, {}, 'other than a calendar'],
      [[item('Jobs')], 200, {}, 'no event that has a date'],
      [' '.repeat(1_100_000), 200, {}, 'more than 1 MB'],
      ['', 302, { location: '/elsewhere' }, 'status 302'],
      ['Request Denied', 429, { 'retry-after': '7200' }, 'status 429'],
    ];
    for (const [body, status, headers, problem] of bad) {
      answerWith(body, status, headers);
      expect(await fetchAt()).toBe(1);
      const list = await news();
      expect([titlesIn(list), list.up_to_date, list.feed.problem]).toEqual([
        LISTED,
        true,
        expect.stringContaining(problem),
      ]);
    }
    expect([await fetchAt(inMs(118 * MINUTE_MS)), await fetchAt(inMs(3 * MINUTE_MS))]).toEqual([0, 1]);
  });

  it('tells of an event without a date, until someone gives it one', async () => {
    const { alarms, add } = await scene();
    answerWith([...WEEK, item('Testimony')]);
    await fetchAt(inMs(3 * HOUR_MS));
    expect(await alarms(['event_undated'])).toMatchObject([{ message: expect.stringContaining('"Testimony"') }]);
    await add('2051-01-05T15:00Z', { title: 'Testimony' });
    await alarms([]);
  });

  it('turns the week without an alarm, and goes out of date if it does not turn', async () => {
    answerWith(WEEK);
    await fetchAt('2051-01-07T12:00Z');
    const { workspace, alarms, bars } = await scene();
    for (const time of ['2051-01-08T04:30Z', '2051-01-08T07:00Z']) await fetchAt(time);
    answerWith([item('Prices', '2051-01-11T08:30:00-05:00')]);
    for (const time of ['2051-01-08T08:00Z', '2051-01-09T08:00Z']) await fetchAt(time);
    const { items } = await bodyOf(workspace.api.get('/v1/notices'));
    expect([items.filter(({ kind }) => kind === 'news_calendar'), await bars()]).toEqual([[], []]);

    for (const time of ['2051-01-14T20:00Z', '2051-01-15T17:00Z']) await fetchAt(time);
    expect(await alarms(['calendar_out_of_date'])).toMatchObject([
      { message: expect.stringContaining('week that is over') },
    ]);
  });
});
