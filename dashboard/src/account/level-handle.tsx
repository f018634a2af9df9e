import { ArrowDown, ArrowUp, ChevronsUpDown, Plus } from 'lucide-react';
import { type KeyboardEvent, type PointerEvent, useRef } from 'react';
import { snapToTick } from '../../../src/trading/grid';
import { priceAt, type Scale, yOf } from './chart-scale';
import type { Holding } from './holding';
import { type PriceGrid, type Term, TERM_NAMES } from './levels';

export const SHORT_NAMES: Record<Term, string> = { sl: 'SL', tp: 'TP', price: 'Price' };
const PIPS_BY_KEY: Record<string, number> = { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 };
/** Less than this is a tap. */
const LEAST_DRAG_PX = 4;
/** Half of the largest handle, so that one at the edge stays whole. */
const EDGE_PX = 22;

interface Props {
  holding: Holding;
  term: Term;
  grid: PriceGrid;
  scale: Scale;
  /** Where it has been moved to so far. */
  movedTo: number | undefined;
  /** Undefined puts it back. */
  onMove: (price: number | undefined) => void;
  onDrop: (price: number) => void;
}

/** Moves a line by mouse, finger or arrow keys. A level that is not set waits on the entry's line, and a far one at the edge. */
export function LevelHandle({ holding, term, grid, scale, movedTo, onMove, onDrop }: Props) {
  const drag = useRef<{ pointer: number; fromPointerY: number; fromY: number; price?: number }>(undefined);
  const price = movedTo ?? holding.terms[term];
  const shownAt = price || holding.terms.price;
  const lineY = yOf(scale, shownAt);
  const y = Math.min(Math.max(lineY, EDGE_PX), scale.heightPx - EDGE_PX);
  const onGrid = (near: number) => Math.max(grid.tick_size, snapToTick(near, grid));

  const grab = ({ currentTarget, pointerId, clientY, button, isPrimary }: PointerEvent) => {
    if (button !== 0 || !isPrimary) return;
    currentTarget.setPointerCapture(pointerId);
    drag.current = { pointer: pointerId, fromPointerY: clientY, fromY: y };
  };
  const follow = ({ pointerId, clientY }: PointerEvent) => {
    const held = drag.current;
    if (held?.pointer !== pointerId) return;
    const byPx = clientY - held.fromPointerY;
    if (held.price === undefined && Math.abs(byPx) < LEAST_DRAG_PX) return;
    held.price = onGrid(priceAt(scale, held.fromY + byPx));
    onMove(held.price);
  };
  const drop = ({ pointerId }: PointerEvent) => {
    if (drag.current?.pointer !== pointerId) return;
    onDrop(drag.current.price ?? price);
    drag.current = undefined;
  };
  const putBack = () => {
    drag.current = undefined;
    onMove(undefined);
  };
  const press = (event: KeyboardEvent) => {
    const pips = PIPS_BY_KEY[event.key];
    if (pips) onMove(onGrid(shownAt + pips * Math.max(grid.pip_size, grid.tick_size)));
    else if (event.key === 'Enter' || event.key === ' ') onDrop(price);
    else if (event.key === 'Escape') putBack();
    else return;
    event.preventDefault();
  };

  const Icon = price === 0 ? Plus : lineY < 0 ? ArrowUp : lineY > scale.heightPx ? ArrowDown : ChevronsUpDown;
  return (
    <div
      className="level-handle"
      data-term={term}
      style={{ top: y }}
      role="slider"
      tabIndex={0}
      aria-label={`${TERM_NAMES[term]} line`}
      aria-orientation="vertical"
      aria-valuemin={0}
      aria-valuemax={Math.max(shownAt, scale.top)}
      aria-valuenow={price}
      aria-valuetext={price ? price.toFixed(grid.digits) : 'None'}
      onPointerDown={grab}
      onPointerMove={follow}
      onPointerUp={drop}
      onPointerCancel={putBack}
      onKeyDown={press}
      onBlur={putBack}
    >
      <span>
        <Icon size={13} aria-hidden />
        {SHORT_NAMES[term]}
      </span>
    </div>
  );
}
