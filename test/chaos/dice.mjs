import { createHash } from 'node:crypto';

/** The same names give the same throws. Each user takes dice of its own, so that timing cannot change who gets which. */
export function makeDice(...names) {
  let count = 0;
  const share = () => createHash('sha256').update(`${names} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(share() * (most - least + 1));
  return {
    between,
    chance: (probability) => share() < probability,
    pick: (items) => items[between(0, items.length - 1)],
    shuffled: (items) =>
      items
        .map((item) => [share(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}
