import type { Schemas } from '../api/client';

/**
 * The gateway gives only the changes, and the chart gives every point the same width. So each figure is repeated for
 * as long as it stood. A single point is drawn over one step, since a line needs two.
 */
export function evenlySpaced({ step_s, points }: Schemas['EquityCurve']): { at: number; equity: number }[] {
  const stepMs = step_s * 1000;
  const stepOf = (at: string) => Math.floor(Date.parse(at) / stepMs);
  const spaced = points.flatMap(({ at, equity }, index) => {
    const next = points[index + 1];
    const length = next ? stepOf(next.at) - stepOf(at) : 1;
    return Array.from({ length }, (_, offset) => ({ at: (stepOf(at) + offset) * stepMs, equity }));
  });
  const [first] = points;
  return first && spaced.length === 1
    ? [{ at: (stepOf(first.at) - 1) * stepMs, equity: first.equity }, ...spaced]
    : spaced;
}
