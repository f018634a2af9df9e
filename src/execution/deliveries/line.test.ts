import { expect, it } from 'vitest';
import { nextInLine, Turns } from './line.js';

const [PAST, NOW, SOON] = [new Date(0), new Date(5000), new Date(9000)];
const entry = {
  ownerId: 'hk',
  tag: '',
  ticker: 'EURUSD',
  phase: 'entry',
  holds: 'account',
  dueAt: NOW,
  enterBy: SOON,
  createdAt: NOW,
};
const [exit, modify] = ['exit', 'modify'].map((phase) => ({ ...entry, phase }));
const inFlight = { ...entry, dueAt: SOON };
const unknown = { ...inFlight, holds: 'symbol' };
const retried = { ...exit, holds: 'lane', dueAt: SOON };
const [otherTag, otherSymbol] = [
  { ...entry, tag: 'b' },
  { ...entry, ticker: 'GBPUSD' },
];
const weekend = Array.from({ length: 500 }, (_, nth) => ({ ...retried, tag: `t${nth % 300}` }));

// The last column is the index of the one whose turn it is.
it.each([
  ['in order of arrival', [entry, exit], 0],
  ['past what is finished, and dry runs', [{ ...entry, dueAt: null }, { ...entry, phase: 'dry' }, entry], 2],
  ['to an exit that has waited a second', [entry, otherTag, { ...exit, createdAt: PAST }], '2 blocked'],
  ['to no entry while another is in flight', [inFlight, otherSymbol], undefined],
  ['to an exit while an entry is in flight', [inFlight, otherSymbol, exit], '2 blocked'],
  ['to no entry behind the kill switch', [{ ...entry, phase: 'kill' }, otherSymbol], undefined],
  ['past an unknown one, on another symbol only', [unknown, otherTag, otherSymbol], 2],
  ['past a retried exit, on another lane only', [retried, entry, otherTag], 2],
  ['past any number of them', [...weekend, entry], 500],
  ['past a retried close_all, on another tag', [{ ...retried, ticker: null }, otherSymbol, otherTag], 2],
  [
    'past one without a tag, on another hook',
    [{ ...retried, tag: null, ticker: null }, otherTag, { ...entry, ownerId: 'b' }],
    2,
  ],
  ['past a retried close of every tag, on another symbol', [{ ...retried, tag: null }, otherTag, otherSymbol], 2],
  [
    "to no change of every tag before a tag's entry",
    [
      { ...inFlight, tag: 'b' },
      { ...modify, tag: null },
    ],
    undefined,
  ],
  ['past a retried change', [{ ...retried, phase: 'modify' }, entry], 1],
  ['to a blocked entry whose time is up', [retried, { ...entry, enterBy: PAST }], '1 blocked'],
  ["to no change before its lane's entry", [inFlight, modify, { ...modify, tag: 'b' }], '2 blocked'],
  ['to a change behind an unknown entry', [unknown, modify], '1 blocked'],
])('gives the turn %s', (_, places, expected) => {
  const next = nextInLine(
    places.map((place, id) => ({ ...place, id })),
    NOW.getTime(),
  );
  expect(next?.blocked ? `${next.place.id} blocked` : next?.place.id).toBe(expected);
});

/** The indexes of those that get the next turns, while all stay due. Each run leaves its delivery with these steps. */
function turnsOf(places, count, steps = []) {
  const [line, turns] = [places.map((place, id) => ({ ...place, id })), new Turns()];
  return Array.from({ length: count }, () => {
    const { place } = turns.next(line, NOW.getTime());
    turns.noteRun({ ...place, progress: { steps } });
    return place.id;
  });
}
const waiting = { ...exit, holds: 'lane', createdAt: PAST };

it('lets exits that keep waiting starve neither the entry that they wait for nor a later exit', () => {
  expect(turnsOf([entry, waiting, waiting, { ...waiting, ticker: 'GBPUSD' }], 8)).toEqual([1, 2, 3, 0, 1, 2, 3, 0]);
});

it('gives a waiting exit every turn that nothing else wants', () => {
  expect(turnsOf([waiting], 3)).toEqual([0, 0, 0]);
});

it('lets nothing come between an exit and the close that it has planned', () => {
  expect(turnsOf([entry, waiting], 2, [{ number: 1 }])).toEqual([1, 1]);
});
