/** What a person calls the states of copiers and followers. */
import type { Schemas } from '../api/client';
import { DELIVERY_STATUSES, type Status } from '../hooks/words';

const MAX_NAMED = 3;

export const COPIER_STATUSES: Record<Schemas['Copier']['status'], Status> = {
  active: { label: 'Active', color: 'teal' },
  paused: { label: 'Paused', color: 'yellow' },
  suspended: { label: 'Suspended', color: 'yellow' },
  ending: { label: 'Deleted, still closing', color: 'gray' },
};

const FOLLOWER_STATUSES: Record<Schemas['Follower']['status'], Status> = {
  active: { label: 'Copying', color: 'teal' },
  paused: { label: 'Paused', color: 'yellow' },
  unconfirmed: { label: 'Not confirmed', color: 'yellow' },
  ending: { label: 'Removed, still closing', color: 'gray' },
};

/** A follower of a copier that opens nothing must not read as copying. */
export function followerStatus({ status }: Schemas['Follower'], copier: Schemas['Copier']): Status {
  return status === 'active' && copier.status !== 'active'
    ? { label: 'Only closing', color: 'yellow' }
    : FOLLOWER_STATUSES[status];
}

export function someNames(accounts: readonly { name: string }[]): string {
  const names = accounts.slice(0, MAX_NAMED).map(({ name }) => name);
  const more = accounts.length - names.length;
  return `${names.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

export const COMPARED_STATUSES: Record<Schemas['ComparedFollower']['status'], Status> = {
  in_line: { label: 'In line', color: 'teal' },
  on_its_way: { label: 'On its way', color: 'blue' },
  differs: { label: 'Differs', color: 'yellow' },
  unknown: { label: 'Cannot be read', color: 'red' },
};

export function copyStatus(state: Schemas['CopyOutcome']['state']): Status {
  return state === 'done' ? { label: 'Copied', color: 'teal' } : DELIVERY_STATUSES[state];
}
