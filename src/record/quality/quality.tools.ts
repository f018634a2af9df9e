import type { Manual } from '../../platform/api/endpoint.js';

export const GET_EXECUTION_QUALITY: Manual = {
  name: 'get_execution_quality',
  title: 'Execution quality',
  description:
    'How late orders were and how far they slipped (above 0 is worse), by broker, symbol and hook, with the worst fills.',
  tool: { mark: 'read-only', toolsets: ['history', 'hooks'], defaults: { limit: 10 } },
};
