/** Checks one trade against an account's limits and its snapshot. The terminal is asked only to price risk. */
import type { Pricer } from '../../market/risk-pricing.service.js';
import { sum } from '../../trading/grid.js';
import type { IntentOf, TradeIntent } from '../../trading/intent.js';
import { hasLossLimit, type Breach, type Limits } from '../../trading/limits.js';
import { dealingPrice } from '../../trading/records.js';
import { fromOpening, stakeOfOrder, stakeOfPosition, type Stake } from '../../trading/risk.js';
import { levelsOfAdd, widensStop } from '../../trading/stops.js';
import { isMarketType, opposite } from '../../trading/vocabulary.js';
import { judgeMeasures } from '../losses/measures.js';
import { stopLosing } from './default-stop.js';
import { judgeRisk, judgeSize, limitsRisk, moneyOf, onlyReduces } from './judge.js';
import { effectOfChange, effectOfEntry, stakeOfEntry, type Effect } from './stakes.js';
import { isNetting, type AccountSnapshot } from './account-snapshot.js';

export interface Assessment {
  breach?: Breach;
  /** The trade as it was judged, which is how it has to go out. */
  intent: TradeIntent;
  stake?: Stake;
}

interface AssessmentContext {
  limits: Limits;
  snapshot: AccountSnapshot;
  /** Reads the account's history, so it is called only where a limit needs it. */
  pricer: () => Promise<Pricer>;
}

export async function assessEntry(asked: IntentOf<'place'>, context: AssessmentContext): Promise<Assessment> {
  const { limits, snapshot } = context;
  if (onlyReduces(asked, snapshot)) {
    const intent = { ...asked, reduce_only: true };
    return {
      intent,
      breach: judgeSize(limits, intent, snapshot),
      stake: { ...stakeOfEntry(intent, snapshot), lots: 0 },
    };
  }
  const ofSize = judgeMeasures(limits, snapshot) ?? judgeSize(limits, asked, snapshot);
  const intent = ofSize ?? (await withLevels(asked, context));
  if ('rule' in intent) return { intent: asked, breach: intent };
  const effect = effectOfEntry(intent, snapshot);
  return { intent, stake: effect.stake, breach: limitsRisk(limits) ? await checkRisk(effect, context) : undefined };
}

/**
 * Writes the levels into the order: those of a netted position that it adds to, or the default stop. It then has them
 * even if that position closes first.
 */
async function withLevels(asked: IntentOf<'place'>, context: AssessmentContext): Promise<IntentOf<'place'> | Breach> {
  const { limits, snapshot } = context;
  const entry = stakeOfEntry(asked, snapshot);
  const { symbol, side, price } = entry;
  const spec = snapshot.specs.find(({ name }) => name === symbol);
  const pending = isMarketType(asked.type) ? undefined : { price, rules: spec };
  const addedTo = isNetting(snapshot)
    ? snapshot.positions.find((open) => open.symbol === symbol && open.type === side)
    : undefined;
  const intent = { ...asked, ...(addedTo && levelsOfAdd(side, asked, addedTo, pending)) };
  if (intent.sl || !limits.default_stop) return intent;

  const money = moneyOf(limits.default_stop, snapshot.info);
  const closesAt = pending ? price : snapshot.tick && dealingPrice(opposite(side), snapshot.tick);
  if (!spec || !closesAt) return { rule: 'default_stop', limit: money, value: null };
  const lots = sum([entry.lots, addedTo?.sl === 0 ? addedTo.volume : 0]);
  const sl = await stopLosing(money, { ...entry, lots }, { spec, closesAt, pricer: await context.pricer() });
  return typeof sl === 'number' ? { ...intent, sl } : sl;
}

/**
 * Undefined if the position or order is not listed. The list may only be lagging, so the caller must not let the change
 * through.
 */
export async function assessChange(
  intent: IntentOf<'modify' | 'levels'>,
  context: AssessmentContext,
): Promise<Assessment | undefined> {
  if (!limitsRisk(context.limits) || (intent.kind === 'levels' && intent.sl === undefined)) return { intent };
  const [before, after] = stakesChangedBy(intent, context.snapshot) ?? [];
  if (!before || !after) return undefined;
  const effect = effectOfChange(after, context.snapshot);
  const passed = { intent: withJudgedTerms(intent, context.snapshot), stake: effect.stake };
  if (after.price === before.price && !widensStop({ ...before, type: before.side }, after.sl)) return passed;

  const pricer = await context.pricer();
  const [was, is] = await Promise.all([pricer.total(effect.tradeBefore ?? []), pricer.total(effect.trade)]);
  // A change that adds no risk passes even where the account is over a limit.
  return was !== null && is !== null && is <= was ? passed : { ...passed, breach: await checkRisk(effect, context) };
}

/**
 * Names every price that the check relied on. The host would otherwise fill the missing ones in from a later read,
 * which may differ.
 */
function withJudgedTerms(intent: IntentOf<'modify' | 'levels'>, { orders }: AccountSnapshot): TradeIntent {
  const order = intent.kind === 'modify' && orders.find(({ ticket }) => ticket === intent.order);
  if (!order) return intent;
  const { price = order.price_open, stoplimit = order.price_stoplimit, sl = order.sl } = intent;
  return { ...intent, price, stoplimit, sl };
}

function stakesChangedBy(intent: IntentOf<'modify' | 'levels'>, snapshot: AccountSnapshot): [Stake, Stake] | undefined {
  if (intent.kind === 'levels') {
    const position = snapshot.positions.find(({ identifier }) => identifier === intent.identifier);
    return position && [stakeOfPosition(position), stakeOfPosition({ ...position, sl: intent.sl ?? position.sl })];
  }
  const order = snapshot.orders.find(({ ticket }) => ticket === intent.order);
  if (!order) return undefined;
  const { price = order.price_open, stoplimit = order.price_stoplimit, sl = order.sl } = intent;
  return [stakeOfOrder(order), stakeOfOrder({ ...order, price_open: price, price_stoplimit: stoplimit, sl })];
}

async function checkRisk(
  effect: Effect,
  { limits, snapshot, pricer: pricerOf }: AssessmentContext,
): Promise<Breach | undefined> {
  const pricer = await pricerOf();
  const [trade, account, open] = await Promise.all([
    limits.max_risk_per_trade ? pricer.total(effect.trade.map(fromOpening)) : 0,
    hasLossLimit(limits) ? pricer.total(effect.account) : 0,
    limits.max_open_risk ? pricer.total(effect.account.map(fromOpening)) : 0,
  ]);
  return judgeRisk(limits, snapshot, effect, { trade, account, open });
}
