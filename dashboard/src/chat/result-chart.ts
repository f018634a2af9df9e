/** Each day's result as a bar, and their running sum as a line. */
import type { Schemas } from '../api/client';
import { money } from '../ui/format';
import { axisLabels, drawing, scaleOf, svg } from './drawing';
import { el, hint, row, titled } from './elements';
import { dayInWords } from './words';

const HEIGHT = 130;
const WIDTH = 1000;
const DAY_MS = 86_400_000;
const WIDEST_BAR = 60;

export function resultChart({ by_day: days, net, currency }: Schemas['PerformanceReport']) {
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last || first === last) return undefined;
  // A list that was cut keeps the latest days, so the line begins at what the earlier ones made.
  const start = net - days.reduce((total, day) => total + day.net, 0);
  let running = start;
  const points = days.map((day) => ({ ...day, total: (running += day.net) }));
  const values = [0, start, ...points.flatMap((point) => [point.net, point.total])];
  const y = scaleOf(values, HEIGHT);
  const daysIn = (day: string) => (Date.parse(day) - Date.parse(first.day)) / DAY_MS;
  const step = WIDTH / (daysIn(last.day) + 1);
  const x = (day: string) => (daysIn(day) + 0.5) * step;

  const width = Math.min(WIDEST_BAR, step * 0.7);
  const bars = points.map(({ day, net: result }) =>
    svg('rect', {
      class: `day ${result < 0 ? 'loss' : 'gain'}`,
      x: x(day) - width / 2,
      width,
      y: Math.min(y(0), y(result)),
      height: Math.abs(y(result) - y(0)),
    }),
  );
  const line = [`0,${y(start)}`, ...points.map(({ day, total }) => `${x(day)},${y(total)}`)].join(' ');
  const shapes = [
    svg('line', { class: 'zero', x1: 0, x2: WIDTH, y1: y(0), y2: y(0) }),
    bars,
    svg('polyline', { points: line }),
  ];
  const marks = [
    ...new Set([Math.max(...values), 0, Math.min(...values)].map((value) => Math.round(value * 100) / 100)),
  ];
  const title = `Each day's result, and the running total up to ${money(net, currency)}`;
  const labels = axisLabels(
    marks.map((value) => ({ text: money(value), className: 'hint', at: y(value) })),
    HEIGHT,
  );
  const dates = row(hint(dayInWords(first.day)), hint(dayInWords(last.day)));
  const chart = el('div', 'chart', drawing(title, WIDTH, HEIGHT, shapes), labels, dates);
  return titled('By day, with the running total', [chart]);
}
