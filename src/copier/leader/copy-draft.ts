import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { newDelivery } from '../../execution/deliveries/new-delivery.js';
import type { FollowedPosition, LeaderFill } from '../../execution/instructions/copy.js';
import type { Deliverable } from '../../execution/instructions/instruction.js';
import type { DeliveryJob } from '../../execution/instructions/job.js';
import { idsAfter } from '../../platform/ids.js';
import type { Levels } from '../../trading/stops.js';
import type { CopierWithFollowers } from '../copier-store.js';
import type { Follower } from '../copier.entity.js';
import type { CopyEvent, CopyEventFacts, CopyEventKind } from './copy-event.entity.js';
import type { LeaderPosition, Link } from './leader-position.entity.js';
import { asFollowed } from './links.js';

/** A copier, and its leader's positions as it last saw them. */
export interface LeaderRecord {
  copier: CopierWithFollowers;
  positions: readonly LeaderPosition[];
}

interface StatementTerms extends Partial<Pick<DeliveryJob, 'enterByMs' | 'barred' | 'approvedLots' | 'signal'>> {
  fill?: LeaderFill;
  fillId?: string;
}

/**
 * Collects what one look at a leader, or one call, changes: the positions, the lines of the log and the deliveries. It
 * does no I/O. `LeaderRecords` stores all of it or none.
 */
export class CopyDraft {
  readonly copier: CopierWithFollowers;
  readonly events: CopyEvent[] = [];
  readonly deliveries: Delivery[] = [];
  /** The ids of the positions that were changed or dropped. */
  readonly touched = new Set<string>();
  /** The followers that have been offered what was open at their start. */
  readonly caughtUp: string[] = [];

  private readonly byId: Map<string, LeaderPosition>;
  private readonly nextId: ReturnType<typeof idsAfter>;

  constructor(
    { copier, positions }: LeaderRecord,
    readonly nowMs: number,
  ) {
    this.copier = copier;
    this.byId = new Map(positions.map((position) => [position.id, position]));
    this.nextId = idsAfter(copier.lastEventId ?? undefined);
  }

  get positions(): LeaderPosition[] {
    return [...this.byId.values()];
  }

  /** Those that were taken off, or whose copier was deleted, and that have nothing left to close. */
  get finished(): Follower[] {
    const isEnding = ({ state }: Follower) => state === 'ending' || this.copier.state === 'ending';
    const isLinked = ({ accountId }: Follower) => this.positions.some(({ links }) => accountId in links);
    return this.copier.followers.filter((follower) => isEnding(follower) && !isLinked(follower));
  }

  get isEmpty(): boolean {
    return this.touched.size + this.events.length + this.caughtUp.length + this.finished.length === 0;
  }

  find(id: string): LeaderPosition | undefined {
    return this.byId.get(id);
  }

  keep(position: LeaderPosition): LeaderPosition {
    this.byId.set(position.id, position);
    this.touched.add(position.id);
    return position;
  }

  drop({ id }: LeaderPosition): void {
    this.byId.delete(id);
    this.touched.add(id);
  }

  linkedTo({ links }: LeaderPosition): { follower: Follower; link: Link }[] {
    return this.copier.followers.flatMap((follower) => {
      const link = links[follower.accountId];
      return link ? { follower, link } : [];
    });
  }

  /** The positions that the link's lane follows. */
  inLane({ accountId }: Follower, { tag }: Link): LeaderPosition[] {
    return this.positions.filter(({ links }) => links[accountId]?.tag === tag);
  }

  log(kind: CopyEventKind, position: LeaderPosition, madeMs: number, more: Partial<CopyEventFacts> = {}): CopyEvent {
    const { id: positionId, identifier, symbol, side, lots, sl, tp } = position;
    const facts = { identifier, symbol, side, lots, sl, tp, ...more };
    const event = {
      id: this.nextId('cpy'),
      copierId: this.copier.id,
      positionId,
      kind,
      facts,
      madeAt: new Date(madeMs),
    };
    this.events.push(event);
    return event;
  }

  /** Tells the link's lane what the leader holds now. The follower works out for itself what to close and to open. */
  state(event: CopyEvent, follower: Follower, link: Link, { fill, fillId, ...terms }: StatementTerms = {}): void {
    const { symbol, identifier: comment } = event.facts;
    const { sizing } = follower.terms;
    const entry = fill && { fill, eventId: fillId, maxMove: this.copier.rules.maxMove ?? undefined };
    const positions = this.followedBy(follower, link);
    this.deliver(
      event,
      follower,
      { action: 'copy', symbol, tag: link.tag, comment, positions, sizing, ...entry },
      terms,
    );
  }

  passLevels(
    event: CopyEvent,
    follower: Follower,
    link: Link,
    { levels, ...terms }: { levels: (keyof Levels)[] } & Pick<DeliveryJob, 'tightensOnly'>,
  ): void {
    const follows = { positions: this.followedBy(follower, link), levels };
    this.deliver(event, follower, { action: 'modify', symbol: event.facts.symbol, tag: link.tag, follows }, terms);
  }

  private followedBy(follower: Follower, link: Link): FollowedPosition[] {
    return this.inLane(follower, link).map((position) =>
      asFollowed(position, position.links[follower.accountId] ?? link, follower.terms),
    );
  }

  private deliver(event: CopyEvent, follower: Follower, instruction: Deliverable, terms: Partial<DeliveryJob>): void {
    const job: DeliveryJob = {
      owner: { kind: 'copier', id: this.copier.id, source: 'copier' },
      instruction,
      firing: { id: event.id, receivedMs: this.nowMs },
      settings: { maxLots: follower.terms.maxLots },
      enterByMs: event.madeAt.getTime() + this.copier.rules.maxAgeS * 1000,
      ...terms,
    };
    this.deliveries.push(newDelivery(follower.accountId, job, this.nextId('dlv')));
  }
}
