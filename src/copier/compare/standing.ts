/** What is known of a copier's leader and followers at one moment. */
import type { Account } from '../../accounts/account.entity.js';
import type { BriefDelivery } from '../../execution/deliveries/delivery-log.js';
import type { CopyMemory } from '../../execution/lanes/copy-memory.js';
import type { Lane } from '../../execution/lanes/ownership.js';
import type { LiveLane } from '../../execution/lanes/reconcile.js';
import type { Follower } from '../copier.entity.js';
import type { LeaderRecord } from '../leader/copy-draft.js';
import type { CopyEvent } from '../leader/copy-event.entity.js';
import type { LeaderReading } from '../leader/leader-reading.js';
import type { Parties } from '../leader/parties.js';
import type { TerminalStatus } from './comparison.dto.js';

export interface FollowerStanding {
  follower: Follower;
  account: Pick<Account, 'name' | 'limits'>;
  terminal: TerminalStatus;
  /** As last stored. */
  lanes: readonly Lane[];
  /** Undefined while its terminal cannot be read. */
  live?: readonly LiveLane[];
  memories: readonly CopyMemory[];
  unfinished: readonly BriefDelivery[];
  /** By event: its deliveries of the entries of the leader's open positions. */
  attempts: ReadonlyMap<string, BriefDelivery>;
}

export interface Standing extends LeaderRecord {
  /** `reading` is undefined while its terminal cannot be read. */
  leader: { terminal: TerminalStatus; reading?: LeaderReading };
  /** By position, oldest first. */
  entries: ReadonlyMap<string, readonly CopyEvent[]>;
  parties: Parties;
  followers: FollowerStanding[];
}

/** Whether the leader has opened or closed lots that the copier has yet to take up. */
export function isLeaderAhead({ positions, leader: { reading } }: Standing): boolean {
  if (!reading) return false;
  const known = new Set(positions.map(({ identifier, side, lots }) => `${identifier} ${side} ${lots}`));
  const listed = reading.positions.map(({ identifier, type, volume }) => `${identifier} ${type} ${volume}`);
  return listed.length !== known.size || listed.some((position) => !known.has(position));
}
