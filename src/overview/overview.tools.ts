import type { Manual } from '../platform/api/endpoint.js';

export const GET_PERFORMANCE: Manual = {
  name: 'get_performance',
  title: 'Performance',
  description:
    "A period's realised result: `net` after all costs, in total, `by_symbol` and `by_source`. Deposits and open " +
    'positions are shown apart. Never add up deals yourself.',
  tool: { mark: 'read-only', toolsets: ['trading', 'history'] },
};
