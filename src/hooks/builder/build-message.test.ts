import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { validate } from '../../platform/api/validate.js';
import { readMessage } from '../messages/read-message.js';
import { buildMessage } from './build-message.js';
import { BuilderChoices } from './builder.dto.js';

const build = (choices: object) => buildMessage(validate(BuilderChoices, choices), 'newsrc12');

/** Long values, as TradingView can send, so that the limit on an event id is met at its worst. */
const FILLS = {
  exchange: 'CME_MINI_DL',
  ticker: 'T'.repeat(32),
  interval: '1440',
  time: '2027-03-02T09:00:00Z',
  timenow: '2027-03-02T09:15:04Z',
  close: '1.08512000000001',
  'strategy.order.price': '1.0852',
  plot_0: '7',
  'plot("My stop")': '8',
  'strategy.prev_market_position': 'short',
  'strategy.prev_market_position_size': '123456.12345678901234',
  'strategy.market_position': 'short',
  'strategy.market_position_size': '234567.12345678901234',
};
const fill = (template: string, fills = {}) =>
  Object.entries({ ...FILLS, ...fills }).reduce(
    (text, [name, value]) => text.replaceAll(`{{${name}}}`, value),
    template,
  );
const fire = (template: string, fills = {}, strict?: true) =>
  readMessage(fill(template, fills), { format: 'fillgate', units: {}, strict });

const STOP = { sl: { unit: 'pips', value: 25 } };
const rung = (value: number, part: number) => ({ unit: 'pips', value, part });

describe('buildMessage', () => {
  it("makes a market buy of the chart's symbol when nothing is chosen", () => {
    const { message, problems } = build({});
    expect(problems).toEqual([]);
    expect(JSON.parse(message)).toEqual({
      action: 'open',
      side: 'buy',
      symbol: '{{exchange}}:{{ticker}}',
      sent_at: '{{timenow}}',
      price: '{{close}}',
      src: 'newsrc12',
      event_id: expect.stringMatching(/^newsrc12-\w{6}-{{ticker}}-{{interval}}-open-{{time}}$/),
    });
  });

  it('has nothing to say about a buy that risks 1% on a 25 pip stop', () => {
    const built = build({ action: 'open', side: 'buy', size: { kind: 'risk_percent', value: 1 }, ...STOP });
    expect(built).toEqual({
      message: expect.stringContaining('"risk":{"percent":1},"sl":{"pips":25}'),
      problems: [],
      warnings: [],
    });
  });

  it('takes nulls, blanks and neutral choices as nothing', () => {
    const nothing = {
      sl: null,
      tp: null,
      entry: null,
      ladder: [],
      accounts: [],
      tag: '',
      symbol: ' ',
      maxAge: '',
      src: '',
    };
    const neutral = { size: { kind: 'default', value: null }, trailing: { kind: 'off' }, portion: { kind: 'all' } };
    expect(build({ action: 'close_all', side: 'all', ...nothing, ...neutral })).toEqual(build({ action: 'close_all' }));
  });

  it('refuses a choice that it does not know, however deep', () => {
    expect(() => build({ trailing: { kind: 'set', value: { distance: 5, stp: 1 } } })).toThrow(/Unknown field "stp"/);
  });

  it('gives different ids to messages that share a source and a bar', () => {
    const half = { action: 'close', portion: { kind: 'percent', value: 50 } };
    const ids = [{}, { side: 'sell' }, { tag: 'a' }, { action: 'close' }, half].map(
      (choices) => fire(build(choices).message).message.eventId,
    );
    expect(new Set(ids).size).toBe(ids.length);
  });

  it("gives different ids to a strategy's fills, even in one second", () => {
    const { message } = build({ mode: 'strategy' });
    const ids = [
      {},
      { timenow: '2027-03-02T09:15:05Z' },
      { 'strategy.market_position': 'long' },
      { 'strategy.market_position_size': '2' },
      { 'strategy.prev_market_position': 'long' },
      { 'strategy.prev_market_position_size': '2' },
    ].map((fills) => fire(message, fills).message.eventId);
    expect(new Set(ids).size).toBe(ids.length);
  });

  it.each([
    [{ size: { kind: 'risk_percent', value: 1 } }, [/needs `sl`/]],
    [{ size: { kind: 'lots' } }, [/`lots` is empty/]],
    [{ side: 'all', tag: 'a b', maxAge: 0 }, [/`side`/, /`tag`/, /`max_age`/]],
    [{ sl: { unit: 'price', value: '{{clsoe}}' } }, [/`sl.price` holds a {{placeholder}}/]],
    [{ sl: { unit: 'price', value: '{{ticker}}' } }, [/`sl.price` must be a number/]],
    [{ sl: { unit: 'price', value: '{{close}}-5' } }, [/no unit or sum/]],
    [{ size: { kind: 'lots', value: '{{strategy.order.contracts}}' } }, [/`lots` holds a {{placeholder}}/]],
    [{ ladder: [rung(1, 60), rung(2, 60)] }, [/add up to 120/]],
    [{ trailing: { kind: 'clear' } }, [/only modify clears/]],
    [{ trailing: { kind: 'set' } }, [/`trailing.distance` is required/]],
    [{ action: 'modify' }, [/needs something to change/]],
    [{ action: 'close_all', symbol: 'EURUSD' }, [/does not take `symbol`/]],
    [{ action: 'close', size: { kind: 'lots', value: 1 } }, [/does not take `lots`/]],
    [{ mode: 'strategy', entry: { type: 'limit', at: { unit: 'price', value: 1 } } }, [/does not take `entry`/]],
    [{ src: 'far-too-long' }, [/`src`/]],
  ])('finds the problems of %j, for which an alert is refused', (choices, causes) => {
    const { message, problems } = build(choices);
    expect(problems).toEqual(causes.map((cause) => expect.stringMatching(cause)));
    expect(fire(message)).toHaveProperty('problem');
  });

  it.each([
    [{ sl: null }, /no `sl`/],
    [{ ladder: [rung(1, 30), rung(2, 30)] }, /add up to 60%.*The rest runs on/],
    [{ ladder: [rung(1, 100)], tp: STOP.sl }, /`tp` was left out/],
    [{ size: { kind: 'risk_percent', value: 50 } }, /risks 50%/],
    [{ action: 'close' }, /does not take `sl`, so it was left out/],
    [{ action: 'close_all', sl: null }, /all that the hook owns/],
    [{ action: 'kill_switch', sl: null }, /whoever opened it/],
    [{ mode: 'strategy', side: 'buy' }, /both long and short/],
    [{ mode: 'strategy', action: 'close', sl: null }, /on every fill/],
    [{ mode: 'strategy', tp: { unit: 'price', value: 1.2 } }, /longs and shorts alike/],
    [{ mode: 'strategy', size: { kind: 'lots', value: '{{strategy.order.contracts}}' } }, /not lots/],
    [{ tp: { unit: 'pips', value: '{{close}}' } }, /`tp.pips` is not a price/],
    [{ tp: { unit: 'price', value: '{{plot_1}}' } }, /`tp.price` comes from a plot/],
    [{ symbol: '{{syminfo.tickerid}}' }, /`symbol` has a placeholder that TradingView does not fill/],
    [{ tag: '{{ticker}}' }, /`tag` has a placeholder/],
  ])('warns about %j', (choices, warning) => {
    expect(build({ ...STOP, ...choices })).toMatchObject({ problems: [], warnings: [expect.stringMatching(warning)] });
  });
});

describe('whatever is built without problems', () => {
  const one = fc.constantFrom;
  const good = one(1, 25, '12', ' 3e1 ', '{{plot_0}}', '{{plot("My stop")}}');
  const value = fc.oneof({ arbitrary: good, weight: 25 }, one(0, -1, 0.5, 1e30, '1,5', '"', '{{nope}}', '{{time}}'));
  const some = (members: object, requiredKeys: string[]) => fc.record(members, { requiredKeys });
  const level = { unit: one('pips', 'points', 'price', 'percent'), value: fc.oneof(value, one('{{close}}')) };
  const managed = (pips) => fc.record({ kind: one('set', 'set', 'off', 'clear'), value: pips });
  const sometimes = (arbitrary, times = 2) => fc.oneof({ arbitrary: one(null), weight: times }, arbitrary);
  const choices = fc.record({
    mode: sometimes(one('indicator', 'strategy'), 1),
    action: one(null, 'open', 'close', 'reverse', 'modify', 'cancel', 'close_all', 'kill_switch'),
    side: sometimes(one('buy', 'sell', 'all')),
    symbol: sometimes(fc.oneof(one('OANDA:XAUUSD', '{{ticker}}', 'a"b\\', 'S'.repeat(128)), fc.string())),
    tag: sometimes(one('a', 'T'.repeat(16), 'a b')),
    size: sometimes(fc.record({ kind: one('default', 'lots', 'risk_percent', 'risk_amount'), value })),
    sl: sometimes(fc.record(level), 1),
    tp: sometimes(fc.record(level)),
    ladder: sometimes(fc.array(fc.record({ ...level, part: value }), { minLength: 1, maxLength: 3 })),
    entry: sometimes(
      some(
        {
          type: one('limit', 'stop', 'stop_limit'),
          at: fc.record({ unit: one('price', 'offset_pips', 'offset_points'), value }),
          limit: value,
          expires: one('day', 'gtc', 600),
        },
        ['type', 'at'],
      ),
    ),
    trailing: sometimes(managed(some({ distance: value, step: value, start: value }, ['distance']))),
    breakEven: sometimes(managed(some({ trigger: value, offset: value }, ['trigger']))),
    portion: sometimes(fc.record({ kind: one('all', 'percent', 'lots'), value }), 4),
    accounts: sometimes(fc.array(one('ftmo', 'acc_1', 'my "big" one'), { minLength: 1 })),
    maxAge: sometimes(value),
    slippage: sometimes(value),
    src: sometimes(one('a', 'abcdefg8')),
  });

  const number = (chosen) => (chosen == null ? undefined : Number(fill(String(chosen))));
  const numbers = (chosen) => Object.fromEntries(Object.entries(chosen).map(([name, each]) => [name, number(each)]));
  const levelOf = (chosen) =>
    chosen
      ? { unit: chosen.unit.replace('offset_', ''), value: number(chosen.value), part: number(chosen.part) }
      : undefined;
  const amountOf = (chosen) =>
    chosen && !['default', 'all'].includes(chosen.kind)
      ? { kind: chosen.kind, value: number(chosen.value) }
      : undefined;
  const stopOf = (chosen) => ({ set: chosen && numbers(chosen.value), clear: 'clear' })[chosen?.kind];

  /** Worked out from the choices alone, without the builder. */
  function meaningOf(chosen) {
    const named = chosen.action ?? 'open';
    const opens = named === 'open' || named === 'reverse';
    const action = opens && chosen.mode === 'strategy' ? 'strategy' : named;
    const { entry } = chosen;
    const contracts = (name: string) => Number(FILLS[`strategy.${name}market_position_size`]);
    return {
      action,
      eventId: expect.any(String),
      sentAtMs: Date.parse(FILLS.timenow),
      ...((opens || action === 'close') && { signalPrice: chosen.mode === 'strategy' ? 1.0852 : Number(FILLS.close) }),
      src: chosen.src ?? 'newsrc12',
      tag: chosen.tag ?? undefined,
      accounts: chosen.accounts ?? undefined,
      symbol: fill(chosen.symbol?.trim() || (/_/.test(action) ? '' : '{{exchange}}:{{ticker}}')) || undefined,
      side: chosen.side === 'all' ? undefined : (chosen.side ?? (opens ? 'buy' : undefined)),
      size: amountOf(chosen.size),
      portion: amountOf(chosen.portion),
      ...(entry && {
        entry: {
          type: entry.type,
          at: levelOf(entry.at),
          limit: number(entry.limit),
          expires: entry.expires === 600 ? { afterS: 600 } : entry.expires,
        },
      }),
      ...((opens || action === 'modify') && {
        sl: levelOf(chosen.sl),
        tp: chosen.ladder?.map(levelOf) ?? levelOf(chosen.tp),
        trailing: stopOf(chosen.trailing),
        breakEven:
          chosen.breakEven?.kind === 'set'
            ? { ...stopOf(chosen.breakEven), coversCosts: true }
            : stopOf(chosen.breakEven),
      }),
      ...(opens && { maxAgeS: number(chosen.maxAge) }),
      ...((opens || action.startsWith('close')) && { slippage: number(chosen.slippage) }),
      ...(action === 'strategy' && {
        side: undefined,
        position: { from: 'short', fromSize: contracts('prev_'), to: 'short', size: contracts('') },
      }),
    };
  }

  it('is accepted once filled and means what was chosen, and anything else is refused', () => {
    const actions = new Set();
    const property = fc.property(choices, (chosen) => {
      const { message, problems } = build(chosen);
      // A hook forgives an exit more than the builder does, and lets a flip close whatever it would open.
      const strictly = fire(message, {}, true);
      if (problems.length > 0) expect(strictly.problem ?? strictly.message.unreadable).toEqual(expect.any(String));
      else expect(fire(message)).toEqual({ message: meaningOf(chosen) });
      if (problems.length === 0) actions.add(meaningOf(chosen).action);
    });
    fc.assert(property, { seed: 4, numRuns: 1500 });
    expect(actions.size).toBe(8);
  });
});

it('writes levels in R, a buffer and a closing time', () => {
  const choices = {
    sl: { unit: 'price', value: '{{low}}', bufferPips: 2 },
    ladder: [{ unit: 'r', value: 1, part: 50 }],
    trailing: { kind: 'set', value: { distance: 1, start: 1.5, step: 2, unit: 'r' } },
    breakEven: { kind: 'set', value: {} },
    closeAt: '{{plot_0}}',
  };
  const { message, problems } = buildMessage(BuilderChoices.parse(choices), 'a');
  expect(problems).toEqual([]);
  expect(JSON.parse(message)).toMatchObject({
    sl: { price: '{{low}}', buffer_pips: 2 },
    tp: [{ r: 1, part: 50 }],
    trailing: { distance: { r: 1 }, start: { r: 1.5 }, step: 2 },
    break_even: {},
    close_at: '{{plot_0}}',
  });
  const withoutStop = buildMessage(BuilderChoices.parse({ tp: { unit: 'r', value: 2 }, closeAt: 'Friday' }), 'a');
  expect(withoutStop.problems).toEqual([
    expect.stringMatching(/^`tp` needs `sl`/),
    expect.stringMatching(/^`close_at` must be/),
  ]);
});
