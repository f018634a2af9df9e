import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { targetOf } from '../../orders/intents.js';
import { filledLots } from '../../orders/requests/outcome.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { Intake } from '../../orders/sending/intake.js';
import type { Trade } from '../../orders/sending/new-request.js';
import { Notices } from '../../platform/notices.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { sum } from '../../trading/grid.js';
import type { SymbolSpec, Ticket } from '../../trading/records.js';
import { plainName } from '../../trading/vocabulary.js';
import { isManaged, managementOf, type Ladder } from '../lanes/lanes.js';
import type { LiveLane, OwnedPosition } from '../lanes/reconcile.js';
import { rungLots } from '../planning/ladder.js';
import { setbackOf } from '../planning/setback.js';
import { briefly } from '../planning/step.js';
import { ATTEMPTS_READ, nextKey, refusalsInARow } from './attempts.js';
import { isFrozen, nextStop, partReached } from './stop-plan.js';

const TELL_AFTER_REFUSALS = 2;

const MAX_SEEN_ENDED = 100_000;

/** Moves managed stops and closes ladders' rungs. Its earlier requests say what has been done. */
@Injectable()
export class StopKeeper {
  /** By request: when this process first saw one whose end lies in the future, because the clock was set back. */
  private readonly seenEnded = new LRUCache<string, Date>({ max: MAX_SEEN_ENDED });

  constructor(
    private readonly store: RequestStore,
    private readonly intake: Intake,
    private readonly notices: Notices,
  ) {}

  /** `readAt` is a time before the lane was read. */
  async keep(account: Account, terminal: RemoteTerminal, live: LiveLane, closing: ReadonlySet<Ticket>, readAt: Date) {
    const { symbol, pipSize, hook, tag } = live.lane;
    const managed = live.positions.filter(({ holdings }) => isManaged(managementOf(holdings)));
    if (managed.length === 0) return;
    const [spec, quote] = await Promise.all([terminal.call('symbol', { symbol }), terminal.call('tick', { symbol })]);
    const submit = (key: string, trade: Trade) =>
      this.intake.submitOwn({ account, actor: { kind: 'hook', id: hook }, source: 'managed_stop', key }, trade);

    for (const owned of managed) {
      const { position } = owned;
      const management = managementOf(owned.holdings);
      const sl = nextStop(position, management, quote, { spec, pipSize });
      const stopKey = sl && (await this.keyUnder(account, `fg:stop:${position.identifier}:`, readAt));
      if (stopKey) {
        await submit(stopKey, {
          intent: { kind: 'levels', ...targetOf(position), sl, tighten_only: true },
          position: briefly(position),
        });
      }

      const { ladder } = management;
      const part = ladder ? partReached(ladder, position, quote) : 0;
      if (!ladder || part === 0 || closing.has(position.identifier) || isFrozen(position, quote, spec)) continue;
      const due = await this.dueOn(account, ladder, owned, { part, spec, readAt });
      if (!due) continue;
      const terms = { volume: due.lots, magic: position.magic, comment: tag };
      await submit(due.key, {
        intent: { kind: 'close', ...targetOf(position), ...terms },
        position: briefly(position),
      });
    }
  }

  private async dueOn(
    account: Account,
    ladder: Ladder,
    owned: OwnedPosition,
    now: { part: number; spec: SymbolSpec; readAt: Date },
  ) {
    const prefix = `fg:rung:${ladder.id}:${owned.position.identifier}:`;
    // The last attempt first: the closes that are read after it then include it, or there is no next key.
    const key = await this.keyUnder(account, prefix, now.readAt);
    if (!key) return undefined;
    const closes = await this.store.withKeyPrefix(account.id, prefix, SUCCEEDED);
    if (account.hasRecoveredKeys) closes.unshift(...(await this.recoveredCloses(account, owned.position.identifier)));
    const lots = rungLots(now.part, owned.lots, sum(closes.map(filledLots)), now.spec);
    return lots > 0 ? { key, lots } : undefined;
  }

  /** Rungs that were closed after the backup that has been restored. No prefix finds them. */
  private async recoveredCloses(account: Account, identifier: Ticket): Promise<StoredRequest[]> {
    const found = await this.store.recovered(account.id, { source: 'managed_stop' });
    return found.filter(
      ({ stage, intent }) => SUCCEEDED.includes(stage) && intent.kind === 'close' && intent.identifier === identifier,
    );
  }

  private async keyUnder(account: Account, prefix: string, readAt: Date): Promise<string | undefined> {
    const attempts = await this.store.lastAttempts(account.id, prefix, ATTEMPTS_READ);
    const key = nextKey(
      prefix,
      attempts.map((attempt) => this.endedByNow(attempt)),
      readAt,
    );
    const [last] = attempts;
    if (key && last && refusalsInARow(attempts) === TELL_AFTER_REFUSALS) await this.tellOfRefusals(last);
    return key;
  }

  /** The rest after an attempt then counts from now, not from when the clock has caught up. */
  private endedByNow(attempt: StoredRequest): StoredRequest {
    const now = Clock.now();
    const endedAt = this.seenEnded.get(attempt.id) ?? attempt.settledAt ?? attempt.createdAt;
    if (endedAt > now) this.seenEnded.set(attempt.id, now);
    return { ...attempt, settledAt: endedAt > now ? now : endedAt };
  }

  private tellOfRefusals(last: StoredRequest): Promise<void> {
    const { id, workspaceId, accountId, intent, symbol } = last;
    const what = intent.kind === 'levels' ? 'move the stop loss' : "close a ladder's part";
    const message = `Fillgate could not ${what} of a position on ${plainName(symbol)}, and keeps trying at longer intervals. ${setbackOf(last).message}`;
    return this.notices.tell({ workspaceId, accountId, kind: 'stops_not_set', subject: id, message });
  }
}
