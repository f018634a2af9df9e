import type { Actor } from '../platform/principal.js';

/** In whose name the guard does what no person or credential asked for. */
export const GUARD: Actor = { kind: 'system', id: 'guard' };
