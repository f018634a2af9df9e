/** A competition's status, scores and ranks. */
import { FOR_EVER, type Limits } from '../trading/limits.js';
import type { Competition, CompetitionEntry } from './competition.entities.js';

/** The score divides by the drawdown, so without a minimum an entrant who never fell back would score infinitely. */
const LEAST_DRAWDOWN_PERCENT = 1;
const MAX_CURVE_POINTS = 200;
const SHORTEST_STEP_S = 5;

type EquityFigures = Pick<CompetitionEntry, 'equity' | 'peak' | 'drawdown' | 'curve'>;
type RankingTerms = Pick<Competition, 'ranking' | 'bankroll'>;

export const STATUSES = ['DRAFT', 'UPCOMING', 'ACTIVE', 'SETTLING', 'SETTLED'] as const;

export function statusAt({ stage, startsAt, endsAt }: Competition, now: Date): (typeof STATUSES)[number] {
  if (stage !== 'published') return stage === 'draft' ? 'DRAFT' : 'SETTLED';
  return now < startsAt ? 'UPCOMING' : now < endsAt ? 'ACTIVE' : 'SETTLING';
}

export function withEquity(
  before: EquityFigures,
  equity: number,
  { startsAt, endsAt }: Competition,
  nowMs: number,
): EquityFigures {
  const peak = Math.max(before.peak, equity);
  const stepS = Math.max(SHORTEST_STEP_S, Math.ceil((endsAt.getTime() - startsAt.getTime()) / 1000 / MAX_CURVE_POINTS));
  const atS = Math.min(Math.ceil(nowMs / 1000 / stepS) * stepS, Math.ceil(endsAt.getTime() / 1000));
  return {
    equity,
    peak,
    drawdown: Math.max(before.drawdown, ((peak - equity) / peak) * 100),
    // The first point is the bankroll, and stays.
    curve: [...before.curve.filter(([timeS], index) => index === 0 || timeS < atS), [atS, equity]],
  };
}

/** The best first. Equal scores share a rank, and keep the order in which they joined. */
export function ranked<Row extends Pick<CompetitionEntry, 'id' | 'equity' | 'drawdown'>>(
  entries: readonly Row[],
  { ranking, bankroll }: RankingTerms,
) {
  const scored = entries.map((entry) => {
    const returnPercent = bankroll ? ((entry.equity - bankroll) / bankroll) * 100 : 0;
    const score =
      ranking === 'return' ? returnPercent : returnPercent / Math.max(LEAST_DRAWDOWN_PERCENT, entry.drawdown);
    return { entry, returnPercent, score, rank: 0 };
  });
  scored.sort((a, b) => b.score - a.score || (a.entry.id < b.entry.id ? -1 : 1));
  scored.forEach((each, index) => {
    const ahead = scored[index - 1];
    each.rank = ahead?.score === each.score ? ahead.rank : index + 1;
  });
  return scored;
}

/**
 * The limits of an entrant's account: the organiser's, plus the competition's times and symbols, so that the guard
 * enforces those too.
 */
export function limitsOf({ limits, symbols, bankroll, startsAt, endsAt }: Competition): Limits {
  const outside = [
    { from: new Date(0).toISOString(), to: startsAt.toISOString() },
    { from: endsAt.toISOString(), to: FOR_EVER },
  ].map((span) => ({ ...span, action: 'bar_entries' as const }));
  const initial = limits.daily_loss?.of === 'initial' && bankroll !== null && { initial_balance: bankroll };
  // No person can lift an entrant's kill switch, so without this one bad day would end their competition.
  const daily = limits.daily_loss && { daily_loss: { lift_at_reset: true, ...limits.daily_loss } };
  return {
    ...limits,
    ...daily,
    ...initial,
    allowed_symbols: symbols,
    blackouts: [...outside, ...(limits.blackouts ?? [])],
  };
}
