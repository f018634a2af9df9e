import type { Manual } from '../platform/api/endpoint.js';
import { MAX_WAITING } from './words.js';

const toolsets = ['trading'] as const;

export const CREATE_TRIGGER: Manual = {
  name: 'create_trigger',
  title: 'Create a trigger',
  description:
    'A standing instruction that fires once, after the chat has ended too. `when`: symbol with above or below, or at, ' +
    'or profit_above or profit_below; one that holds already is refused. `then`: notify; open, in the words of ' +
    'open_trade; close (one symbol); close_all (all positions and orders, on every symbol); cancel (orders); or modify (sl, tp, trailing, break_even, ' +
    'close_at). Exits and modify cover hand trades too, or with a tag only your own. For "whichever comes first", make ' +
    'two with one group. An entry missed in an outage does not fire late. ' +
    `At most ${MAX_WAITING} wait on an account.`,
  tool: { mark: 'destructive', toolsets },
};

export const LIST_TRIGGERS: Manual = {
  name: 'list_triggers',
  title: 'List triggers',
  description:
    "An account's triggers, newest first, with what became of each. A fired one traded only if `outcome` says so.",
  tool: { mark: 'read-only', toolsets, defaults: { limit: 20 } },
};

export const CANCEL_TRIGGER: Manual = {
  name: 'cancel_trigger',
  title: 'Cancel a trigger',
  description: 'Cancels one waiting trigger. The others of its group go on.',
  tool: { mark: 'destructive', toolsets },
};
