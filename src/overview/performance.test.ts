import { describe, expect, it } from 'vitest';
import { tagComment } from '../trading/tag.js';
import { openersOf, summarise } from './performance.js';

const NOTHING = { profit: 0, commission: 0, swap: 0, fee: 0, volume: 0, symbol: '', comment: '', position_id: '0' };
const trade = { ...NOTHING, symbol: 'EURUSD', volume: 0.1, reason: 'expert' };
const open = (position_id, more = {}) => ({ ...trade, type: 'buy', entry: 'in', position_id, ...more });
const close = (position_id, more = {}) => ({ ...trade, type: 'sell', entry: 'out', position_id, ...more });
const operation = (type, profit) => ({ ...NOTHING, type, entry: 'in', profit });
const from = (source) => ({ comment: tagComment('abcdef', source, '') });
const summary = (deals) => summarise(deals, openersOf(deals), 2);

describe('summarise', () => {
  it('counts a profit that costs have eaten as a loss', () => {
    const deals = [open('1', { commission: -0.7 }), close('1', { profit: 1, swap: -0.2, fee: -0.2 })];
    expect(summary(deals)).toMatchObject({ net: -0.1, profit: 1, trades: 1, wins: 0, losses: 1, dealt_lots: 0.2 });
  });

  it('counts a position closed in parts once, and an open one not at all', () => {
    const deals = [open('1'), close('1', { profit: 0.1 }), close('1', { profit: 0.2 }), open('2', { commission: -1 })];
    expect(summary(deals)).toMatchObject({ net: -0.7, profit: 0.3, trades: 1, wins: 1, losses: 0 });
  });

  it('keeps transfers out of the result, and charges in it', () => {
    const deals = [operation('balance', 1000), operation('balance', -200), operation('charge', -5)];
    expect(summary(deals)).toMatchObject({ transfers: 800, net: -5, fee: -5, profit: 0, by_symbol: [], by_source: [] });
  });

  it('gives a result to whoever opened the position', () => {
    const deals = [
      open('1', from('mcp')),
      close('1', { ...from('kill_switch'), profit: 5 }),
      open('2', { reason: 'mobile', symbol: 'US500' }),
      close('2', { symbol: 'US500', profit: -2 }),
      open('3', { comment: 'another robot' }),
      close('3', { ...from('rest'), profit: 1 }),
    ];
    expect(summary(deals)).toMatchObject({
      by_source: [
        { source: 'mcp', net: 5 },
        { source: 'manual', net: -2 },
        { source: 'other', net: 1 },
      ],
      by_symbol: [
        { symbol: 'EURUSD', net: 6, trades: 2 },
        { symbol: 'US500', net: -2, trades: 1 },
      ],
    });
  });
});
