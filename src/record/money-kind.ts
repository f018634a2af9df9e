/** Money of different kinds is never added together. A contest counts as a demo. */
export const MONEY_KINDS = ['real', 'demo', 'paper'] as const;
export type MoneyKind = (typeof MONEY_KINDS)[number];
