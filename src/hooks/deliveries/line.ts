/** Whose turn it is among an account's unfinished deliveries. */
import { overlap } from '../lanes/marks.js';
import type { Delivery } from './delivery.entity.js';

/** Deliveries go in order of arrival, but an exit that has waited this long passes whatever is ahead of it. */
const EXIT_PATIENCE_MS = 1000;
/** Keeps a long line from costing its square. */
const MAX_COMPARED = 200;

export type Place = Pick<
  Delivery,
  'id' | 'hookId' | 'tag' | 'ticker' | 'phase' | 'holds' | 'dueAt' | 'enterBy' | 'createdAt'
>;

export interface Next {
  place: Place;
  /** An earlier delivery keeps it from opening anything yet. */
  held: boolean;
}

export function waitsInNoLine({ phase }: Pick<Place, 'phase'>): boolean {
  return phase === 'kill' || phase === 'dry';
}

/** `line` is in order of arrival. */
export function nextInLine(line: readonly Place[], nowMs: number): Next | undefined {
  const ahead: Place[] = [];
  let allHeld = false;
  let first: Next | undefined;

  for (const place of line) {
    if (place.dueAt === null || place.phase === 'dry') continue;
    const held: boolean = allHeld || ahead.some((earlier) => holdsBack(earlier, place));
    const due = place.dueAt.getTime() <= nowMs;
    if (due && place.phase === 'exit' && nowMs - place.createdAt.getTime() >= EXIT_PATIENCE_MS) return { place, held };

    // One whose time has run out takes its turn only to say so.
    const waits: boolean = place.phase === 'entry' && held && nowMs <= place.enterBy.getTime();
    const follows: boolean = place.phase === 'modify' && ahead.some((earlier) => precedesModify(earlier, place));
    if (due && !waits && !follows && place.phase !== 'kill') first ??= { place, held };

    // What is itself only waiting holds back no more than its own lane.
    if (place.holds === 'account' && !waits && !follows) allHeld = true;
    if (ahead.length < MAX_COMPARED) ahead.push(place);
    else allHeld = true;
  }
  return first;
}

function shareLane(a: Place, b: Place): boolean {
  return a.hookId === b.hookId && overlap(a.tag, b.tag) && overlap(a.ticker, b.ticker);
}

function holdsBack(earlier: Place, entry: Place): boolean {
  if (earlier.holds === 'symbol' && earlier.ticker === entry.ticker) return true;
  // A change that the market keeps refusing is no reason to miss an entry.
  return earlier.phase !== 'modify' && shareLane(earlier, entry);
}

/** A change is about what the alerts before it left. An entry that has been sent is the change's own to wait for. */
function precedesModify(earlier: Place, modify: Place): boolean {
  return shareLane(earlier, modify) && earlier.phase !== 'exit' && earlier.holds !== 'symbol';
}
