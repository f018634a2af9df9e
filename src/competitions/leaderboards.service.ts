import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { Clock } from '../clock/clock.js';
import { Database } from '../platform/database/database.js';
import { type Competition, CompetitionEntry } from './competition.entities.js';
import type { EntryView, Leaderboard, Placing } from './competitions.dto.js';
import { ranked, statusAt } from './standings.js';

const CURVES_SHOWN = 8;

type RankedEntry = Pick<CompetitionEntry, 'id' | 'name' | 'equity' | 'drawdown'>;
const rounded = (percent: number) => Math.round(percent * 10_000) / 10_000 + 0;

/** Rankings, from the figures that `CompetitionScorer` has stored. No terminal is asked. */
@Injectable()
export class LeaderboardsService {
  constructor(private readonly db: Database) {}

  async leaderboard(competition: Competition, limit: number): Promise<Leaderboard> {
    const status = statusAt(competition, Clock.now());
    const places = await this.places(competition);
    return { status, final: status === 'SETTLED', entrants: places.length, standings: places.slice(0, limit) };
  }

  async curves(leaders: readonly Placing[]): Promise<{ entry: string; points: CompetitionEntry['curve'] }[]> {
    const ids = leaders.slice(0, CURVES_SHOWN).map(({ entry }) => entry);
    const entries = await this.db.repository(CompetitionEntry).find({ where: { id: In(ids) }, order: { id: 'ASC' } });
    return entries.map(({ id, curve }) => ({ entry: id, points: curve }));
  }

  async entry(competition: Competition, entry: CompetitionEntry): Promise<EntryView> {
    return entryView(entry, await this.places(competition));
  }

  async allEntries(competition: Competition): Promise<EntryView[]> {
    const select = { id: true, name: true, status: true, accountId: true, createdAt: true };
    const entries = await this.db
      .repository(CompetitionEntry)
      .find({ select, where: { competitionId: competition.id }, order: { id: 'ASC' } });
    const places = await this.places(competition);
    return entries.map((entry) => entryView(entry, places));
  }

  private async places(competition: Competition): Promise<Placing[]> {
    const rows = await this.db.query<RankedEntry>(
      "SELECT id, name, equity, drawdown FROM competition_entries WHERE competition_id = ? AND status = 'admitted'",
      [competition.id],
    );
    return ranked(rows, competition).map(({ entry: { id, name, equity, drawdown }, rank, returnPercent, score }) => ({
      rank,
      entry: id,
      name,
      equity,
      return_percent: rounded(returnPercent),
      drawdown_percent: rounded(drawdown),
      score: rounded(score),
    }));
  }
}

function entryView(
  { id, name, status, accountId, createdAt }: CompetitionEntry,
  places: readonly Placing[],
): EntryView {
  return {
    ...places.find(({ entry }) => entry === id),
    entry: id,
    name,
    status,
    joined_at: createdAt.toISOString(),
    account: accountId,
  };
}
