import type { Manual } from '../../platform/api/endpoint.js';

export const LIST_SYMBOL_MAPS: Manual = {
  name: 'list_symbol_maps',
  title: 'List symbol maps',
  description: 'Which broker symbol each TradingView name stands for on this account.',
  tool: { mark: 'read-only', toolsets: ['hooks', 'copiers'] },
};

export const SET_SYMBOL_MAP: Manual = {
  name: 'set_symbol_map',
  title: 'Map a symbol',
  description:
    "Makes a TradingView name stand for one of the broker's symbols. None is needed where that is the ticker, or " +
    'the ticker and a usual suffix.',
  tool: { mark: 'changes', toolsets: ['hooks', 'copiers'] },
};

export const DELETE_SYMBOL_MAP: Manual = {
  name: 'delete_symbol_map',
  title: 'Remove a symbol map',
  description: 'Removes a map. Exits still find the positions that were opened through it.',
  tool: { mark: 'changes', toolsets: ['hooks', 'copiers'] },
};
