/** What the charts are drawn with. */
import { el, nodesOf, type Child } from './elements';

const LABEL_HEIGHT = 16;

export function svg(
  tag: keyof SVGElementTagNameMap,
  attributes: Record<string, string | number>,
  ...children: Child[]
) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...nodesOf(children));
  return element;
}

/** A drawing that stretches to the frame's width. Its labels are HTML beside it, and so keep their size. */
export const drawing = (label: string, width: number, height: number, ...shapes: Child[]) =>
  svg(
    'svg',
    { viewBox: `0 0 ${width} ${height}`, height, preserveAspectRatio: 'none', role: 'img', 'aria-label': label },
    shapes,
  );

/** From a value to its distance from the top of a drawing that has room for all of these. */
export function scaleOf(values: number[], height: number): (value: number) => number {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (low === high) return () => height / 2;
  return (value) => LABEL_HEIGHT / 2 + ((high - value) / (high - low)) * (height - LABEL_HEIGHT);
}

/** The column to the right of a drawing. `labels` is from the top down. */
export function axisLabels(labels: { text: string; className: string; at: number }[], height: number) {
  const tops = spreadOut(
    labels.map(({ at }) => at - LABEL_HEIGHT / 2),
    LABEL_HEIGHT,
    height,
  );
  const placed = labels.map(({ text, className }, index) => {
    const label = el('div', className, text);
    label.style.marginTop = `${tops[index] ?? 0}px`;
    return label;
  });
  return el('div', 'labels', placed);
}

/** Moves labels of one size apart, so that none covers another or passes `end`. `tops` is in rising order. */
export function spreadOut(tops: readonly number[], size: number, end: number): number[] {
  let free = 0;
  return tops.map((wanted, index) => {
    const top = Math.min(Math.max(wanted, free), end - (tops.length - index) * size);
    free = top + size;
    return top;
  });
}
