/** Whose turn it is among an account's unfinished deliveries. */
import { hasElapsed } from '../../platform/elapsed.js';
import type { Delivery } from './delivery.entity.js';

/** Deliveries go in order of arrival, but an exit that has waited this long passes whatever is ahead of it. */
const EXIT_PATIENCE_MS = 1000;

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

/** `line` is in order of arrival. One pass, since it can hold thousands. */
export function nextInLine(line: readonly Place[], nowMs: number): Next | undefined {
  const ahead = new Ahead();
  let first: Next | undefined;

  for (const place of line) {
    const { phase, dueAt } = place;
    if (dueAt === null || phase === 'dry') continue;
    const due = dueAt.getTime() <= nowMs;
    const passes = due && phase === 'exit' && hasElapsed(place.createdAt, EXIT_PATIENCE_MS, nowMs);
    const held = ahead.holdsBack(place);
    if (passes) return { place, held };
    if (first && ahead.holdsAll) continue;

    // An entry whose time has run out takes its turn only to say so.
    const waits =
      phase === 'entry' ? held && nowMs <= place.enterBy.getTime() : phase === 'modify' && ahead.precedes(place);
    if (due && !waits && phase !== 'kill') first ??= { place, held };
    ahead.add(place, waits);
  }
  return first;
}

/** What the deliveries that were passed so far make later ones wait for. */
class Ahead {
  holdsAll = false;
  private readonly tickers = new Set<string | null>();
  private readonly lanesOfEntries = new Set<string>();
  private readonly lanesOfChanges = new Set<string>();

  add(place: Place, waits: boolean): void {
    const { phase, holds } = place;
    // What is itself only waiting holds back no more than its own lane.
    if (holds === 'account' && !waits) this.holdsAll = true;
    if (holds === 'symbol') this.tickers.add(place.ticker);
    // A change that the market keeps refusing is no reason to miss an entry.
    if (phase !== 'modify') addScope(this.lanesOfEntries, place);
    // A change is about what the alerts before it left. An entry that has been sent is the change's own to wait for.
    if (phase !== 'exit' && holds !== 'symbol') addScope(this.lanesOfChanges, place);
  }

  holdsBack(entry: Place): boolean {
    return this.holdsAll || this.tickers.has(entry.ticker) || covers(this.lanesOfEntries, entry);
  }

  precedes(change: Place): boolean {
    return covers(this.lanesOfChanges, change);
  }
}

function scopeKey({ hookId, tag, ticker }: Pick<Place, 'hookId' | 'tag' | 'ticker'>): string {
  return `${hookId} ${tag ?? '*'} ${ticker ?? ''}`;
}

/** No tag has this character. */
const SOME_TAG = '?';

function addScope(scopes: Set<string>, place: Place): void {
  scopes.add(scopeKey(place)).add(scopeKey({ ...place, tag: SOME_TAG }));
}

/** An alert is about one lane, a tag's lanes, a ticker's or a hook's. */
function covers(scopes: ReadonlySet<string>, { hookId, tag, ticker }: Place): boolean {
  const around = [
    { hookId, tag: tag ?? SOME_TAG, ticker },
    { hookId, tag: tag ?? SOME_TAG, ticker: null },
    { hookId, tag: null, ticker },
    { hookId, tag: null, ticker: null },
  ];
  return around.some((scope) => scopes.has(scopeKey(scope)));
}
