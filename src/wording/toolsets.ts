/** The groups of MCP tools that a key or a connection can be given, so that its chats carry only the tools they need. */
export const TOOLSETS = ['trading', 'orders', 'history', 'hooks', 'copiers', 'accounts', 'competitions'] as const;
export type Toolset = (typeof TOOLSETS)[number];

export const TOOLSET_WORDS: Record<Toolset, { label: string; holds: string }> = {
  trading: {
    label: 'Trading',
    holds: 'overview, prices, whole trades, triggers, closing, performance and the kill switch',
  },
  orders: { label: 'Single orders', holds: "MT5's own orders, with sizing and symbol specifications" },
  history: {
    label: 'History',
    holds: 'trades and their notes, performance, execution quality, deals, orders and requests',
  },
  hooks: { label: 'TradingView hooks', holds: 'hooks, their alerts, execution quality and symbol maps' },
  copiers: { label: 'Copiers', holds: "copying one account's trades to others" },
  accounts: { label: 'Account set-up', holds: 'connecting, starting and stopping accounts, and their limits' },
  competitions: { label: 'Competitions', holds: 'joining and running competitions, where they are turned on' },
};

/** Such as "tools: Trading, History". False for a credential that has every tool. */
export function toolsetsInWords(toolsets: readonly Toolset[] | null | undefined): string | false {
  return !!toolsets && `tools: ${toolsets.map((name) => TOOLSET_WORDS[name].label).join(', ')}`;
}
