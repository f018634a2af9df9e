/** What endpoints that act on one copier have in common. */
import type { Call } from '../platform/api/endpoint.js';
import type { CopierWithFollowers } from './copier-store.js';

export type CopierCall<Input = object> = Call<CopierWithFollowers, Input>;

export const READ_COPIER = { on: 'copier', scope: 'read' } as const;
/** For a change that may only narrow it. If it turns out to widen, the service asks for what `WIDEN_COPIER` does. */
export const MANAGE_COPIER = { on: 'copier', scope: 'manage' } as const;
/** A copier trades without its maker's budget, on accounts of its maker's choice. */
export const WIDEN_COPIER = { ...MANAGE_COPIER, also: 'trade', only: 'unbounded' } as const;
