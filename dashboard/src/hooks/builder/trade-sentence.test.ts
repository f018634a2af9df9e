import { expect, it } from 'vitest';
import { choicesOf } from './choices';
import { type Draft, newDraft } from './draft';
import { tradeSentence } from './trade-sentence';

it.each<[Partial<Draft>, string]>([
  [{ size: '' }, "buy the chart's symbol at the market, in each target's own size, with no stop loss"],
  [
    { side: 'sell', symbol: 'XAUUSD', size: '1', sizeUnit: 'risk_percent', sl: '2410.500', slUnit: 'price' },
    'sell XAUUSD at the market, risking 1% of the account, with a stop loss at 2410.5',
  ],
  [
    { entryType: 'limit', entryAt: '10', entryUnit: 'offset_pips', expires: 'day', sl: '{{plot_0}}' },
    "buy 0.1 lots of the chart's symbol by a limit order 10 pips from the market (good for the day), with a stop loss {{plot_0}} pips away",
  ],
  [
    { action: 'reverse', side: 'sell', symbol: 'US500' },
    "close this hook's buys and sell 0.1 lots of US500 at the market, with no stop loss",
  ],
  [
    { mode: 'strategy', tp: '2', tpUnit: 'percent' },
    "follow the strategy's position on the chart's symbol, opening with 0.1 lots, with no stop loss and a take profit 2% away",
  ],
  [
    { action: 'close', heldSide: 'buy', portion: '50', symbol: 'US500', tag: 'a' },
    "close 50% of this hook's buy positions on US500 under the tag a",
  ],
  [
    { action: 'modify', symbol: 'US500', trailing: 'clear', breakEven: 'set', trigger: '15', offset: '1' },
    "give this hook's positions and orders on US500 no trailing stop and break-even plus 1 pip at 15 pips of profit",
  ],
  [
    {
      sl: '1.09',
      slUnit: 'price',
      buffer: '2',
      tp: '2',
      tpUnit: 'r',
      breakEven: 'set',
      closeAt: 'Friday 21:00 London',
    },
    "buy 0.1 lots of the chart's symbol at the market, with a stop loss 2 pips beyond 1.09, a take profit 2R away, break-even as soon as possible and a close at Friday 21:00 London",
  ],
])('says %j', (typed, trade) => {
  const { choices, problems } = choicesOf({ ...newDraft('a'), ...typed }, []);
  expect([tradeSentence(choices, ['Main', 'Second']), problems]).toEqual([`On Main and Second, ${trade}.`, {}]);
});

it('does not widen a draft to every target when its own target is gone', () => {
  expect(choicesOf({ ...newDraft('a'), accounts: ['acc_gone'] }, []).problems).toHaveProperty('accounts');
});
