import { twoAtATime } from '../strangers.js';

/** For the statements that anyone can cause. A turn is not held for a whole call, whose body may never end. */
export const inOAuthTurn = twoAtATime();
