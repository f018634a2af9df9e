import type { Manual } from '../../platform/api/endpoint.js';

export const MANAGE_POSITIONS: Manual = {
  name: 'manage_positions',
  title: 'Set or clear protections on positions',
  description:
    'Sets or clears sl, tp, trailing, break_even and close_at on open positions, hand trades too. Fillgate carries ' +
    'them out after the chat ends. Choose by positions, symbol, side or winners: all given must hold, and with none ' +
    'it is every position. Words as in open_trade; distances count from the entry. What is left out stays. To clear: ' +
    '{"clear":true}, tp [], close_at "clear". Winners to break-even: {"winners":true,"break_even":{}}. ' +
    'The answer says for each whether its stop has moved or waits.',
  tool: { mark: 'destructive', toolsets: ['trading'] },
};
