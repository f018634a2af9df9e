import type { Source } from '../trading/tag.js';

/** What a person calls each kind of source of a trade. */
export const SOURCE_NAMES: Record<Source | 'manual' | 'other', string> = {
  rest: 'A program',
  mcp: 'An AI app',
  cli: 'The command',
  dashboard: 'The dashboard',
  kill_switch: 'The kill switch',
  hook: 'A hook',
  managed_stop: 'An exit plan',
  guard: "The account's limits",
  trigger: 'A trigger',
  copier: 'A copier',
  manual: 'By hand',
  other: 'Another program',
};

/** What a person calls each way in which a trade ends. */
export const ENDING_NAMES = {
  stop_loss: 'Stop loss',
  take_profit: 'Take profit',
  stop_out: 'Stop-out',
  reversed: 'Turned round',
  close_by: 'Closed by its opposite',
  closed: 'Closed',
};
