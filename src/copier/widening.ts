/** Which changes may make a copier trade what it did not. Where two settings cannot be compared, a change widens. Pure. */
import type { CopierRules, CopyFilters, FollowerTerms } from './terms.js';

/** A list that is left out admits everything. */
function admitsMore<Item>(was: readonly Item[] | undefined, is: readonly Item[] | undefined): boolean {
  return was !== undefined && (is === undefined || is.some((item) => !was.includes(item)));
}

function filtersWiden(was: CopyFilters, is: CopyFilters): boolean {
  return (
    admitsMore(was.symbols, is.symbols) ||
    admitsMore(was.magics, is.magics) ||
    admitsMore(was.sources, is.sources) ||
    admitsMore(is.excludeSymbols ?? [], was.excludeSymbols ?? []) ||
    (was.side !== undefined && is.side !== was.side)
  );
}

export function rulesWiden(was: CopierRules, is: CopierRules): boolean {
  const allowsFurtherMove =
    was.maxMove !== null && (is.maxMove?.unit !== was.maxMove.unit || is.maxMove.value > was.maxMove.value);
  return is.maxAgeS > was.maxAgeS || allowsFurtherMove || filtersWiden(was.filters, is.filters);
}

export function termsWiden(was: FollowerTerms, is: FollowerTerms): boolean {
  return (
    is.sizing.mode !== was.sizing.mode ||
    is.sizing.multiplier > was.sizing.multiplier ||
    is.maxLots > was.maxLots ||
    is.reverse !== was.reverse ||
    // Turned off it takes stops away, and turned on it replaces the follower's own.
    is.copyLevels !== was.copyLevels
  );
}
