import { BoundedCache } from '../../clock/bounded-cache.js';
import { sum } from '../../trading/grid.js';
import type { Position } from '../../trading/records.js';
import type { Levels } from '../../trading/stops.js';

const MAX_KEPT = 1000;
const KEEP_MS = 60_000;
const MAX_OUTDATED = 20;

type Unlisted = Pick<Position, 'type' | 'volume' | 'sl' | 'tp'>;

interface LevelChange extends Levels {
  /** What the list showed before, and what earlier changes set. */
  outdated: (Levels & { volume: number })[];
}

/**
 * The stop losses and take profits that this host has just set. In MT5 a request must repeat each level that is to
 * stay, and the terminal's position list lags. Copying a level from that list could put an old stop back, or remove it.
 */
export class RecentLevels {
  private readonly changes = new BoundedCache<string, LevelChange>({ max: MAX_KEPT, ttl: KEEP_MS });
  /** By symbol, on a netting account: a position that has opened and is not listed yet. */
  private readonly unlisted = new BoundedCache<string, Unlisted>({ max: MAX_KEPT, ttl: KEEP_MS });

  /** Pass a `position` that came from `correct`. */
  noteChange(position: Position, { sl, tp }: Levels): void {
    const earlier = this.changes.get(position.identifier)?.outdated ?? [];
    const outdated = [...earlier, { sl: position.sl, tp: position.tp, volume: position.volume }].slice(-MAX_OUTDATED);
    this.changes.set(position.identifier, { sl, tp, outdated });
  }

  /** For a fill on a netting account that the list does not show. `listed` is what it shows on the symbol. */
  noteFill(symbol: string, fill: Unlisted, listed: Position | undefined): void {
    const unlisted = this.unlisted.get(symbol);
    if (!unlisted && listed?.type === fill.type) return this.noteChange(listed, fill);
    const before = unlisted ?? listed;
    const volume = sum([fill.volume, before?.type === fill.type ? before.volume : -(before?.volume ?? 0)]);
    // A fill that only reduces leaves the levels alone.
    if (volume > 0) this.unlisted.set(symbol, { ...fill, volume });
    else if (unlisted) this.unlisted.set(symbol, volume < 0 ? { ...unlisted, volume: -volume } : undefined);
  }

  /** Call `correct` first, which forgets a position once it is listed. */
  unlistedOn(symbol: string): Unlisted | undefined {
    return this.unlisted.get(symbol);
  }

  correct(listed: readonly Position[]): Position[] {
    return listed.map((position) => {
      if (this.unlisted.get(position.symbol)?.type === position.type) this.unlisted.delete(position.symbol);
      const change = this.changes.get(position.identifier);
      const shows = ({ sl, tp }: Levels) => sl === position.sl && tp === position.tp;
      const lags = change?.outdated.some((earlier) => shows(earlier) && earlier.volume === position.volume);
      if (change && lags && !shows(change)) return { ...position, sl: change.sl, tp: change.tp };
      // The list has caught up, or the position has changed in another way since.
      this.changes.delete(position.identifier);
      return position;
    });
  }
}
