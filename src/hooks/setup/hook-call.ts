/** What endpoints that act on one hook have in common. */
import type { Call } from '../../platform/api/endpoint.js';
import type { Hook } from './hook.entity.js';

export type HookCall<Input = object> = Call<Hook, Input>;

export const READ_HOOK = { on: 'hook', scope: 'read' } as const;
export const TRADE_HOOK = { on: 'hook', scope: 'trade' } as const;
/** Whoever can change a hook or see its URL can trade through it. */
export const MANAGE_HOOK = { on: 'hook', scope: 'manage', also: 'trade' } as const;
/** For what decides where a hook's alerts trade, whether its exits go out, or who has its URL. */
export const STEER_HOOK = { ...MANAGE_HOOK, only: 'unbounded' } as const;
