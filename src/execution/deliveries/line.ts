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
  blocked: boolean;
}

export function waitsInNoLine({ phase }: Pick<LinePlace, 'phase'>): boolean {
  return phase === 'kill' || phase === 'dry';
}

/**
 * Gives out the turns of one line. Exits that keep waiting can fall due faster than they are run, and would then keep
 * everything else from running, even the entry that they wait for. So each sits out until something else has had a turn.
 */
export class Turns {
  private readonly sittingOut = new Set<string>();

  next(line: readonly LinePlace[], nowMs: number): NextInLine | undefined {
    const next = nextInLine(line, nowMs, this.sittingOut);
    if (next?.place.phase === 'exit' || this.sittingOut.size === 0) return next;
    this.sittingOut.clear();
    return next ?? nextInLine(line, nowMs);
  }

  /** An exit whose run has planned a trade is not waiting: its next run sends that. */
  noteRun({ id, phase, dueAt, progress }: Pick<Delivery, 'id' | 'phase' | 'dueAt' | 'progress'>): void {
    if (phase === 'exit' && dueAt && progress.steps.every(({ request }) => request)) this.sittingOut.add(id);
  }
}

/** `line` is in order of arrival. One pass, since it can hold thousands. */
export function nextInLine(
  line: readonly LinePlace[],
  nowMs: number,
  skipped?: ReadonlySet<string>,
): NextInLine | undefined {
  const ahead = new EarlierDeliveries();
  let first: NextInLine | undefined;

  for (const place of line) {
    const { phase, dueAt } = place;
    if (dueAt === null || phase === 'dry') continue;
    const due = dueAt.getTime() <= nowMs && !skipped?.has(place.id);
    const passes = due && phase === 'exit' && hasElapsed(place.createdAt, EXIT_PATIENCE_MS, nowMs);
    const blocked = ahead.blocksEntry(place);
    if (passes) return { place, blocked };
    if (first && ahead.blocksAll) continue;

    // An entry that is past its deadline stops waiting, so that its run can refuse it.
    const waits =
      phase === 'entry' ? blocked && nowMs <= place.enterBy.getTime() : phase === 'modify' && ahead.blocksModify(place);
    if (due && !waits && phase !== 'kill') first ??= { place, blocked };
    ahead.add(place, waits);
  }
  return first;
}

/** Collects what the deliveries earlier in the line block: the whole account, a symbol or some lanes. */
class EarlierDeliveries {
  blocksAll = false;
  private readonly tickers = new Set<string | null>();
  private readonly blockedForEntry = new Set<string>();
  private readonly blockedForModify = new Set<string>();

  add(place: LinePlace, waits: boolean): void {
    const { phase, holds } = place;
    // A delivery that is itself blocked does not block the whole account.
    if (holds === 'account' && !waits) this.blocksAll = true;
    if (holds === 'symbol') this.tickers.add(place.ticker);
    // A `modify` blocks no entry, since the broker may go on refusing it.
    if (phase !== 'modify') addScope(this.blockedForEntry, place);
    // A `modify` waits for earlier entries and modifies. If an entry's outcome is unknown, `ModifyPhase` does the waiting.
    if (phase !== 'exit' && holds !== 'symbol') addScope(this.blockedForModify, place);
  }

  blocksEntry(entry: LinePlace): boolean {
    return this.blocksAll || this.tickers.has(entry.ticker) || covers(this.blockedForEntry, entry);
  }

  blocksModify(modify: LinePlace): boolean {
    return covers(this.blockedForModify, modify);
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
