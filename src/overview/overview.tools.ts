import type { Manual } from '../platform/api/endpoint.js';

export const GET_PERFORMANCE: Manual = {
  name: 'get_performance',
  title: 'Performance',
  description:
    "A period's realised result in the account's currency: `net` is after commission, swap and fees, in total, " +
    '`by_symbol` and `by_source` (who opened the position: mcp, rest, manual and so on). Deposits and open positions ' +
    'are not counted, and shown apart. Use it rather than adding up deals yourself.',
  tool: { mark: 'read-only' },
};
