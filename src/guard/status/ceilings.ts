/** The most that one new trade may risk and hold, on a symbol that the account does not hold yet. Pure. */
import Big from 'big.js';
import type { BudgetLeft } from '../../orders/budgets/budget-gauges.js';
import type { Budget } from '../../platform/principal.js';
import { LOSS_RULES, type Limits } from '../../trading/limits.js';
import type { AccountInfo } from '../../trading/records.js';
import { moneyOf } from '../checks/judge.js';
import type { Usage } from './entry-bars.js';
import type { EntryBar, LargestTrade } from './risk-status.dto.js';

const CENT = 0.01;

export interface CeilingFacts {
  limits: Limits;
  info: Pick<AccountInfo, 'balance' | 'equity'>;
  usage: Pick<Usage, 'gauges' | 'open_risk'>;
  budget: Budget | undefined;
  budgetGauges: BudgetLeft['gauges'];
  /** What one unit of the account's currency costs in the budget's. Undefined if the broker quotes no such rate. */
  budgetRate: number | undefined;
  bars: readonly EntryBar[];
}

type Ceilings = Record<string, number | undefined>;

export function ceilings(facts: CeilingFacts): Omit<LargestTrade, 'order'> {
  const [bar] = facts.bars;
  if (bar) return { risk: 0, risk_set_by: bar.reason, lots: 0, lots_set_by: bar.reason };
  const [risk, risk_set_by] = lowestOf(inMoney(facts));
  const [lots, lots_set_by] = risk === 0 ? [0, risk_set_by] : lowestOf(inLots(facts));
  return { risk, risk_set_by, lots, lots_set_by };
}

function inMoney({ limits, info, usage: { gauges, open_risk }, budgetGauges, budgetRate }: CeilingFacts): Ceilings {
  // A touch of a floor is a breach, so the last cent above it cannot be risked.
  const toFloor = (left: number | undefined) =>
    left === undefined
      ? undefined
      : Big(left)
          .minus(open_risk ?? left)
          .minus(CENT)
          .toNumber();
  const ofBudget = (left: number | undefined) =>
    left && (budgetRate ? Big(left).div(budgetRate).round(2, Big.roundDown).toNumber() : 0);
  return {
    max_risk_per_trade: limits.max_risk_per_trade && moneyOf(limits.max_risk_per_trade, info),
    max_open_risk: gauges.max_open_risk?.left,
    ...Object.fromEntries(LOSS_RULES.map((rule) => [rule, toFloor(gauges[rule]?.left)])),
    'budget.max_risk': ofBudget(budgetGauges['budget.max_risk']?.left),
    'budget.max_daily_loss': ofBudget(budgetGauges['budget.max_daily_loss']?.left),
  };
}

function inLots({ limits, usage, budget }: CeilingFacts): Ceilings {
  return {
    max_lots_per_order: limits.max_lots_per_order,
    max_lots_per_symbol: limits.max_lots_per_symbol,
    max_total_lots: usage.gauges.max_total_lots?.left,
    'budget.max_lots_per_order': budget?.max_lots_per_order,
  };
}

function lowestOf(byRule: Ceilings): [most: number, rule: string] | [null, null] {
  const set = Object.entries(byRule).flatMap(([rule, most]) => (most === undefined ? [] : { rule, most }));
  const [lowest] = set.toSorted((a, b) => a.most - b.most);
  return lowest ? [Math.max(0, lowest.most), lowest.rule] : [null, null];
}
