import { expect, it } from 'vitest';
import { PAPER_SYMBOLS } from '../../protocol/paper.js';
import { CONTRACTS } from './instruments.js';
import { RandomQuoteSource } from './quote-source.js';

const [DAY_S, END_S] = [86_400, 1_900_000_000];
const [EURUSD] = CONTRACTS;

it('is not drawn back to the usual price, which an entrant could bet on', () => {
  const reverted = Array.from({ length: 1000 }, (_, nth) => {
    const feed = new RandomQuoteSource(`secret ${nth}`, END_S);
    const [first, last] = [END_S - 30 * DAY_S, END_S].map((utcS) => feed.quote(EURUSD, utcS).bid);
    return first > EURUSD.usualPrice === last < first;
  });
  expect(reverted.filter(Boolean).length).toBeLessThan(550);
});

it('has the symbols that the gateway offers to competitions', () => {
  expect(CONTRACTS.map(({ code }) => code)).toEqual(PAPER_SYMBOLS);
});
