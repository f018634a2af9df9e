const DAY_MS = 86_400_000;

interface Point {
  day: string;
  net: number;
}

/**
 * A curve has only the days on which it moved, and a line between those would show a climb that never was. So it gets
 * a point on each of `days`, and starts from 0 on the day before them.
 */
export function onEveryDay(curve: readonly Point[], days: readonly string[]): { time: string; value: number }[] {
  if (!days[0]) return [];
  const eve = new Date(Date.parse(days[0]) - DAY_MS).toISOString().slice(0, 10);
  const moves = new Map(curve.map(({ day, net }) => [day, net]));
  let value = 0;
  return [eve, ...days].map((time) => ({ time, value: (value = moves.get(time) ?? value) }));
}
