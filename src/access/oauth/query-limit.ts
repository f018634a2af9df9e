import { twoAtATime } from '../anonymous-calls.js';

/** Limits the queries that anyone can cause. It wraps each query and not the whole call, whose body may never end. */
export const limitOAuthQueries = twoAtATime();
