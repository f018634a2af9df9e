import { expect, it } from 'vitest';
import { evenlySpaced } from './equity-points';

const spaced = (...points: [string, number][]) =>
  evenlySpaced({
    step_s: 60,
    points: points.map(([time, equity]) => ({ at: `2030-01-01T${time}Z`, balance: 0, equity })),
  }).map(({ at, equity }) => [new Date(at).toISOString().slice(11, 16), equity]);

it('repeats a figure for as long as it stood, and ends with the latest of the last minute', () => {
  expect(spaced(['10:00:20', 5], ['10:03:00', 7], ['10:03:40', 8])).toEqual([
    ['10:00', 5],
    ['10:01', 5],
    ['10:02', 5],
    ['10:03', 8],
  ]);
});

it('makes a line of a single point', () => {
  expect(spaced(['10:00:20', 5])).toEqual([
    ['09:59', 5],
    ['10:00', 5],
  ]);
});
