import { describe, expect, it } from 'vitest';
import { cureFor } from './cures.js';
import { namedIn, partsForPerson, textForPerson } from './for-person.js';

/** All made at 10:30:00 UTC on 4 January 2027. */
const idOf = (prefix: string) => `${prefix}_01mbg3zc200000000000000000`;
const [ALERT, HOOK, PERSON, KEY] = ['alr', 'hk', 'usr', 'key'].map(idOf);
const NAMES = new Map([
  [HOOK, { name: 'Breakout', gone: true }],
  [PERSON, { name: 'owner@example.com', gone: false }],
  [KEY, { name: 'list_accounts. sl', gone: false }],
]);

describe('a message for a person', () => {
  it.each([
    [
      `Alert ${ALERT} of hook ${HOOK} ended refused (unknown_symbol). See list_broker_symbols.`,
      'The alert of 4 Jan 2027, 10:30:00 UTC of the hook "Breakout" ended refused (unknown symbol).',
    ],
    ['daily_loss takes either percent or amount.', 'Daily loss takes either percent or amount.'],
    ['max_drawdown.from_balance is 100.5, too much.', 'Drawdown starting balance is 100.5, too much.'],
    ['MT5 answered TRADE_RETCODE_NO_MONEY.', 'MT5 answered "no money".'],
    ['Give sl, tp or both.', 'Give stop loss, take profit or both.'],
    [`It was engaged by person ${PERSON}.`, 'It was engaged by owner@example.com.'],
    [`It was engaged by api_key ${KEY}.`, 'It was engaged by the key "list_accounts. sl".'],
    [`Account ${idOf('acc')} is a target.`, 'An unknown account is a target.'],
    ['It may be closed: see list_positions.', 'It may be closed.'],
    ['Two more (see list_owned). Wait.', 'Two more. Wait.'],
    ['It failed. To try again, use a new idempotency key.', 'It failed.'],
    ['It waits. The field `approval_url` has the link. Get one from POST /v1/agent/session.', 'It waits.'],
    ['Unknown field `lot`. Did you mean `lots`?', 'Unknown field lot. Did you mean lots?'],
    ['A stop_limit or a close_all is no tool.', 'A stop limit or a close all is no tool.'],
    ['Nothing may be opened until 2027-01-04T10:30:00.000Z.', 'Nothing may be opened until 4 Jan 2027, 10:30:00 UTC.'],
  ])('reads %j as %j', (message, expected) => {
    expect(textForPerson(message, NAMES)).toBe(expected);
  });

  it.each([
    'The hook "get_rich. daily_loss" opens nothing now.',
    'Bought 0.1 us30_cash at 1.08512. EURUSD.sl is another symbol.',
    'Open https://gateway.example/app/approve?x=sl and write to tp_desk@example.com.',
    'A "quote that never ends. And constructor, toString or __proto__.',
  ])("leaves a user's own words in %j", (message) => {
    expect(textForPerson(message)).toBe(message);
  });

  it('keeps what is typed as code, even if it looks like a tool', () => {
    const parts = partsForPerson('`close_position` is unknown. Write sl_pips= or {{timenow}}, and set PUBLIC_URL.');
    expect(parts.filter(({ kind }) => kind === 'code').map(({ text }) => text)).toEqual([
      'close_position',
      'sl_pips=',
      '{{timenow}}',
      'PUBLIC_URL',
    ]);
  });

  it("keeps an alert's words as they are typed", () => {
    const message = '`type` must be one of stop_limit, close_at_once.';
    expect(textForPerson(message)).toBe('type must be one of stop_limit, close_at_once.');
  });

  it('asks only for the names of what has one', () => {
    expect(namedIn(`Alert ${ALERT} of hook ${HOOK}.`)).toEqual([HOOK]);
  });
});

describe('a cure', () => {
  it('is the first whose facts are known', () => {
    expect(cureFor('unknown_symbol', { account: 'acc_1', symbol: 'US 100&:hook' })).toEqual({
      label: 'Map the symbol',
      path: '/accounts/acc_1/symbol-maps?from=US%20100%26%3Ahook',
      tool: 'set_symbol_map',
    });
    expect(cureFor('unknown_symbol', { account: 'acc_1' })?.path).toBe('/accounts/acc_1/symbol-maps');
    expect(cureFor('unknown_symbol', {})).toBeUndefined();
    expect(cureFor('constructor', {})).toBeUndefined();
  });
});
