/** The parts that the views are made of. A string always becomes a text node, so no one's text can be markup. */
import { money } from '../ui/format';

export type Child = Node | string | false | null | undefined | Child[];
export type Tone = 'good' | 'warning' | 'bad' | 'plain';

const NEAR_SHARE = 0.8;

export function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return child ? [child] : [];
}

export function el<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: Child[]) {
  const element = Object.assign(document.createElement(tag), className && { className });
  element.append(...nodesOf(children));
  return element;
}

export const hint = (...children: Child[]) => el('p', 'hint', children);
export const badge = (tone: Tone, text: string) => el('span', `badge ${tone}`, text);
export const notice = (tone: Tone, ...children: Child[]) => el('div', `notice ${tone}`, children);

/** One thing at the left and one at the right. */
export const row = (left: Child, right: Child) => el('div', 'row', el('div', '', left), el('div', 'figure', right));

export const titled = (title: string, items: Child[]) =>
  items.length > 0 && el('div', 'list', el('h3', '', title), items);

export function button(label: string, onClick: () => void, className = '') {
  return Object.assign(el('button', className, label), { onclick: onClick });
}

export function facts(byLabel: Record<string, Child>, className = '') {
  const pairs = Object.entries(byLabel).filter(([, value]) => value);
  return el(
    'dl',
    `facts ${className}`,
    pairs.map(([label, value]) => el('div', '', el('dt', 'hint', label), el('dd', '', value))),
  );
}

export function profit(amount: number | null, currency?: string | null) {
  const cents = Math.round((amount ?? 0) * 100);
  return el('span', cents > 0 ? 'gain' : cents < 0 ? 'loss' : '', cents > 0 && '+', money(amount, currency));
}

/** The bar fills as the limit is used up. */
export function gauge(label: string, left: number, limit: number, leftInWords: string) {
  const used = limit > 0 ? Math.min(1, Math.max(0, 1 - left / limit)) : 1;
  const fill = el('div', used >= 1 ? 'bad' : used >= NEAR_SHARE ? 'warning' : 'good');
  fill.style.width = `${used * 100}%`;
  const meter = { role: 'meter', ariaLabel: `${label}, used`, ariaValueNow: String(Math.round(used * 100)) };
  return el('div', 'gauge', row(label, leftInWords), Object.assign(el('div', 'bar', fill), meter));
}
