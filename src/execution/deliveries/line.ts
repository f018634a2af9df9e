/** An account's unfinished deliveries form its line. This says which of them runs next. */
import { hasElapsed } from '../../platform/elapsed.js';
import type { Delivery } from './delivery.entity.js';

/** Deliveries go in order of arrival, but an exit that has waited this long passes whatever is ahead of it. */
const EXIT_PATIENCE_MS = 1000;

export type LinePlace = Pick<
  Delivery,
  'id' | 'ownerId' | 'tag' | 'ticker' | 'phase' | 'holds' | 'dueAt' | 'enterBy' | 'createdAt'
>;

interface NextInLine {
  place: LinePlace;
  /** An earlier delivery keeps it from opening anything yet. */
  held: boolean;
}

export function waitsInNoLine({ phase }: Pick<LinePlace, 'phase'>): boolean {
  return phase === 'kill' || phase === 'dry';
}

/** `line` is in order of arrival. One pass, since it can hold thousands. */
export function nextInLine(line: readonly LinePlace[], nowMs: number): NextInLine | undefined {
  const ahead = new EarlierDeliveries();
  let first: NextInLine | undefined;

  for (const place of line) {
    const { phase, dueAt } = place;
    if (dueAt === null || phase === 'dry') continue;
    const due = dueAt.getTime() <= nowMs;
    const passes = due && phase === 'exit' && hasElapsed(place.createdAt, EXIT_PATIENCE_MS, nowMs);
    const held = ahead.holdsBack(place);
    if (passes) return { place, held };
    if (first && ahead.holdsAll) continue;

    // An entry whose time has run out runs only to be refused.
    const waits =
      phase === 'entry' ? held && nowMs <= place.enterBy.getTime() : phase === 'modify' && ahead.precedes(place);
    if (due && !waits && phase !== 'kill') first ??= { place, held };
    ahead.add(place, waits);
  }
  return first;
}

/** What the deliveries that were passed so far make later ones wait for. */
class EarlierDeliveries {
  holdsAll = false;
  private readonly tickers = new Set<string | null>();
  private readonly lanesOfEntries = new Set<string>();
  private readonly lanesOfChanges = new Set<string>();

  add(place: LinePlace, waits: boolean): void {
    const { phase, holds } = place;
    // What is itself only waiting holds back no more than its own lane.
    if (holds === 'account' && !waits) this.holdsAll = true;
    if (holds === 'symbol') this.tickers.add(place.ticker);
    // A change that the market keeps refusing is no reason to miss an entry.
    if (phase !== 'modify') addScope(this.lanesOfEntries, place);
    // A change is about what the instructions before it left. If their entry is unknown, the change waits for it by itself.
    if (phase !== 'exit' && holds !== 'symbol') addScope(this.lanesOfChanges, place);
  }

  holdsBack(entry: LinePlace): boolean {
    return this.holdsAll || this.tickers.has(entry.ticker) || covers(this.lanesOfEntries, entry);
  }

  precedes(change: LinePlace): boolean {
    return covers(this.lanesOfChanges, change);
  }
}

function scopeKey({ ownerId, tag, ticker }: Pick<LinePlace, 'ownerId' | 'tag' | 'ticker'>): string {
  return `${ownerId} ${tag ?? '*'} ${ticker ?? ''}`;
}

/** Stands for "some tag or other". No real tag has this character. */
const SOME_TAG = '?';

function addScope(scopes: Set<string>, place: LinePlace): void {
  scopes.add(scopeKey(place)).add(scopeKey({ ...place, tag: SOME_TAG }));
}

/** An instruction is about one lane, a tag's lanes, a ticker's or all of an owner's. */
function covers(scopes: ReadonlySet<string>, { ownerId, tag, ticker }: LinePlace): boolean {
  const around = [
    { ownerId, tag: tag ?? SOME_TAG, ticker },
    { ownerId, tag: tag ?? SOME_TAG, ticker: null },
    { ownerId, tag: null, ticker },
    { ownerId, tag: null, ticker: null },
  ];
  return around.some((scope) => scopes.has(scopeKey(scope)));
}
