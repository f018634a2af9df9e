import type { User } from '../access.entities.js';

/** `fillgate up` makes the first owner before anyone has said who they are. */
export const FIRST_OWNER = 'owner@localhost';

/** Only then does a link also set the person's address. After a reset, a typo in it would lock them out. */
export function isFirstRun(user: User | null): boolean {
  return user?.email === FIRST_OWNER && user.passwordHash === null && user.passwordResetAt === null;
}
