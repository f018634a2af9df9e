import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { ConsumesFeed, type FeedConsumer, type Interest, type LiveAccount } from '../../feed/consumer.js';
import { Terminals } from '../../terminal/terminals.js';
import type { Ticket } from '../../trading/records.js';
import { CopierStore } from '../copier-store.js';
import { Absences } from './absences.js';
import { CopyDraft, type LeaderRecord } from './copy-draft.js';
import { followLeader } from './following.js';
import { LeaderReader } from './leader-reader.js';
import type { LeaderReading } from './leader-reading.js';
import { LeaderRecords } from './leader-records.js';
import { LevelPacing } from './level-pacing.js';
import { followersOwed, passOwedLevels } from './levels.js';
import type { Parties } from './parties.js';
import { PartyReader } from './party-reader.js';
import { isBelievable } from './position-changes.js';

const MAX_LEADERS = 100_000;
/** After someone else has changed the copier during a look. */
const OVERTAKEN_PAUSE_MS = 20;
/** Limits can change, and with them how long a level is held back. */
const MAX_PAUSE_MS = 60_000;

/** Looks at a leader whenever its trades change, and gives its followers their deliveries. */
@Injectable()
export class LeaderWatcher implements FeedConsumer {
  private readonly absences = new BoundedCache<string, Absences>({ max: MAX_LEADERS });

  constructor(
    private readonly copiers: CopierStore,
    private readonly records: LeaderRecords,
    private readonly reader: LeaderReader,
    private readonly parties: PartyReader,
    private readonly pacing: LevelPacing,
    private readonly terminals: Terminals,
  ) {}

  async interests(only?: readonly string[]): Promise<Interest[]> {
    return (await this.copiers.leaders(only)).map((account) => ({ account, urgent: true, data: undefined }));
  }

  /** The records are read before the terminal, so that of two workers only the one with the later list can store it. */
  @ConsumesFeed({ name: 'Copying trades', on: ['trades'] })
  async watch({ id: leader }: LiveAccount): Promise<number | undefined> {
    const records = await this.records.ledBy(leader);
    if (records.length === 0) return undefined;
    const copiers = records.map(({ copier }) => copier);
    const catchesUp = copiers.some(({ followers }) => followers.some(({ copiesOpen }) => copiesOpen));
    const [reading, parties] = await Promise.all([
      this.reader.read(this.terminals.find(leader), records, catchesUp),
      this.parties.read(copiers),
    ]);
    const longGone = this.longGone(leader, records, reading);

    const looks = await Promise.allSettled(records.map((record) => this.follow(record, reading, parties, longGone)));
    let dueAtMs = Infinity;
    for (const look of looks) {
      if (look.status === 'rejected') throw look.reason;
      dueAtMs = Math.min(dueAtMs, look.value);
    }
    return dueAtMs === Infinity ? undefined : Math.min(Math.max(0, dueAtMs - Clock.nowMs()), MAX_PAUSE_MS);
  }

  /** Returns when the next look is due. Levels are stored apart, so that reading their pace delays no trade. */
  private async follow(record: LeaderRecord, reading: LeaderReading, parties: Parties, longGone: ReadonlySet<Ticket>) {
    const trades = new CopyDraft(record, reading.nowMs);
    const dueAtMs = followLeader(trades, reading, parties, longGone);
    const stored = await this.records.commit(trades);
    if (!stored) return Clock.nowMs() + OVERTAKEN_PAUSE_MS;

    const levels = new CopyDraft(stored, Clock.nowMs());
    if (followersOwed(levels).length === 0) return dueAtMs;
    const readyAtMs = passOwedLevels(levels, parties, await this.pacing.read(levels, parties));
    return (await this.records.commit(levels)) ? Math.min(dueAtMs, readyAtMs) : Clock.nowMs() + OVERTAKEN_PAUSE_MS;
  }

  private longGone(leader: string, records: readonly LeaderRecord[], { positions, info }: LeaderReading): Set<Ticket> {
    const listed = new Set(positions.map(({ identifier }) => identifier));
    const known = records.flatMap((record) => record.positions.map(({ identifier }) => identifier));
    const missing = isBelievable(positions, info) ? known.filter((identifier) => !listed.has(identifier)) : [];
    const absences = this.absences.get(leader) ?? new Absences();
    this.absences.set(leader, absences);
    return absences.note(missing, Clock.monotonicMs());
  }
}
