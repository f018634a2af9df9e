import type { Manual } from '../../platform/api/endpoint.js';

export const LIST_SYMBOL_MAPS: Manual = {
  name: 'list_symbol_maps',
  title: 'List symbol maps',
  description: "Which of the broker's symbols each TradingView name stands for on this account, for every hook.",
  tool: { mark: 'read-only' },
};

export const SET_SYMBOL_MAP: Manual = {
  name: 'set_symbol_map',
  title: 'Map a symbol',
  description:
    "Makes alerts for a TradingView name trade one of the broker's symbols, from list_broker_symbols. It replaces " +
    "that name's earlier map. None is needed where the broker's name is the ticker, or the ticker and a usual suffix.",
  tool: { mark: 'changes' },
};

export const DELETE_SYMBOL_MAP: Manual = {
  name: 'delete_symbol_map',
  title: 'Remove a symbol map',
  description: 'Removes a map, and answers what it was. Exits still find the positions that were opened through it.',
  tool: { mark: 'changes' },
};
