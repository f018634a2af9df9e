/** What owners are told of a copier's state, in a notice and in the list of what needs attention. Pure. */
import { counted } from '../wording/for-person.js';
import { askToConfirm } from './may-open.js';
import type { Objection } from './terms.js';

export function copierSuspended(copier: string, suspension: string): string {
  return `The copier ${copier} opens nothing until a person resumes it, and its exits go on. ${suspension}`;
}

export function followerUnconfirmed(copier: string, objections: readonly Objection[]): string {
  return `The account is to follow the copier ${copier}, and needs confirming. ${askToConfirm(objections)}`;
}

export function leaderDown(copier: string, holders: number): string {
  return (
    `The leader of the copier ${copier} is not connected, and copies are open on ${counted(holders, 'follower')}. ` +
    'Whatever the leader closes stays open there until its terminal is back. Their own stops still hold.'
  );
}
