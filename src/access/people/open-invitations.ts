/** Which invitations can still be accepted. */
import { MoreThan, type EntityManager } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { membersOf, type Member } from '../members.js';
import { mayAssign } from '../roles.js';
import { OneTimeLink } from './people.entities.js';

export const MAX_OPEN_INVITATIONS = 100;
/** Dead ones are deleted at the next change of members, so no more of them than of open ones can gather. */
const MAX_STORED = 2 * MAX_OPEN_INVITATIONS;

/** An invitation holds while its maker could still make it, and its person has not become a member otherwise. */
export function isOpen({ email, inviterId, role }: OneTimeLink, members: readonly Member[]): boolean {
  if (role === null || members.some((member) => member.email === email)) return false;
  return inviterId === null || mayAssign(members.find(({ user }) => user === inviterId)?.role, role);
}

/** Those that have not expired, the newest first. */
export async function invitationsOf(manager: EntityManager, workspaceId: string) {
  const where = { workspaceId, expiresAt: MoreThan(Clock.now()) };
  const links = await manager.find(OneTimeLink, { where, order: { id: 'DESC' }, take: MAX_STORED });
  const members = await membersOf(manager, workspaceId);
  return { open: links.filter((link) => isOpen(link, members)), dead: links.filter((link) => !isOpen(link, members)) };
}
