import type { Manual } from '../../platform/api/endpoint.js';

export const MANAGE_POSITIONS: Manual = {
  name: 'manage_positions',
  title: 'Set or clear protections on positions',
  description:
    'Sets or clears protections on open positions, hand trades too; they go on after the chat ends. Choose by ' +
    'positions, symbol, side or winners: all given must hold, and with none it is every position. Distances count ' +
    'from the entry. What is left out stays. Winners to break-even: {"winners":true,"break_even":{}}. Lock in 10 pips: break_even {offset:10}. The answer ' +
    'says for each whether its stop has moved or waits.',
  tool: { mark: 'destructive', toolsets: ['trading'] },
};
