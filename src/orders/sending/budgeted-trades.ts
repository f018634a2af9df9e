import { Inject, Injectable } from '@nestjs/common';
import { MarketService } from '../../market/market.service.js';
import { Config } from '../../platform/config.js';
import { openingPrice } from '../../trading/exposure.js';
import { difference, sum } from '../../trading/grid.js';
import type { IntentOf } from '../../trading/intent.js';
import type { Breach } from '../../trading/limits.js';
import { dealingPrice, type Order, type Position } from '../../trading/records.js';
import { widensStop } from '../../trading/stops.js';
import { isMarketType, sideOf } from '../../trading/vocabulary.js';
import { measurableOrder } from '../budgets/measurable-order.js';
import { isInMoney, type MoneyClaim } from '../budgets/money-verdict.js';
import { PulledOrders } from '../pulled/pulled-orders.js';
import { BudgetExceeded, Budgets, overLots, type Spender } from './budgets.js';
import { newRequest, type Trade } from './new-request.js';
import { PreTradeCheck } from './pre-trade-check.js';
import { UnapprovedLots } from './unapproved-lots.js';

/** What a credential's budget would make of a new order. */
export interface BudgetPreview {
  breach?: Breach;
  claim?: MoneyClaim;
  /** It keeps within the budget, but only a person can let it through. */
  needsApproval: boolean;
}

/** Applies a credential's budget to a trade: refuses it, makes it wait for a person's approval, or lets it through. */
@Injectable()
export class BudgetedTrades {
  constructor(
    private readonly market: MarketService,
    private readonly unapproved: UnapprovedLots,
    private readonly budgets: Budgets,
    private readonly preTradeCheck: PreTradeCheck,
    private readonly pulled: PulledOrders,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** For a dry run, and for an instruction that may have to wait for a person. Nothing is stored or counted. */
  async preview(spender: Spender, intent: IntentOf<'place'>): Promise<BudgetPreview> {
    try {
      const trade = await this.newOrder(spender, intent);
      const request = newRequest({ ...spender, source: 'rest', key: undefined, fingerprint: '' }, trade, this.config);
      const { breach, claim } = await this.budgets.preview(spender.budget ?? {}, request);
      return { breach, claim, needsApproval: !breach && trade.approval !== undefined };
    } catch (error) {
      if (error instanceof BudgetExceeded) return { breach: error.breach, needsApproval: false };
      throw error;
    }
  }

  /**
   * For an order that cannot wait for a person, since it is one step of an instruction. It is refused if it needs
   * approval, unless a person has approved that many lots beforehand.
   */
  async orderOfInstruction(spender: Spender, intent: IntentOf<'place'>, approvedLots = 0): Promise<Trade> {
    const isApproved = intent.volume <= approvedLots;
    const budget = isApproved ? { ...spender.budget, approval_above_lots: 0 } : spender.budget;
    const trade = await this.newOrder({ ...spender, budget }, intent);
    return { ...trade, approvedBefore: isApproved };
  }

  /**
   * The order needs approval if it takes the lots that the credential holds on the account above `approval_above_lots`.
   */
  async newOrder(spender: Spender, asked: IntentOf<'place'>): Promise<Trade> {
    const size = approvalSize(spender, asked.volume);
    const intent = isInMoney(spender.budget) ? await this.measurable(spender, asked) : asked;
    const { symbol, type, volume: lots, sl = 0, price, stoplimit } = intent;
    if (size === undefined) return { intent };
    const side = sideOf(type);
    const order = { side, lots, sl, entry: isMarketType(type) ? undefined : openingPrice(type, price, stoplimit) };

    const holdings = lots <= size ? await this.holdings(spender, symbol) : undefined;
    if (holdings) {
      const { positions, otherLots, sinceId, counted } = holdings.held;
      // The two sides of a netted symbol cannot be open together.
      const isReplaced = (open: Position) => holdings.netting && open.symbol === symbol && open.type !== side;
      const held = [...positions].filter(([open]) => !isReplaced(open)).map(([, own]) => own);
      const lotsLeft = difference(size, sum([lots, otherLots, ...held]));
      const approval = { ...order, quote: holdings.tick ? dealingPrice(side, holdings.tick) : 0 };
      if (lotsLeft >= 0) return { intent, withoutApproval: { sinceId, counted, lotsLeft, approval } };
    }
    return {
      intent,
      approval: { ...order, quote: dealingPrice(side, await this.market.tick(spender.account, symbol)) },
    };
  }

  /** The budget applies as to a new order, or an order placed far from the market could be moved onto it unchecked. */
  async changeOfOrder(spender: Spender, intent: IntentOf<'modify'>, order: Order): Promise<Trade> {
    const { volume_current: lots, price_open, price_stoplimit, tp } = order;
    const size = approvalSize(spender, lots);
    if (size === undefined) return { intent };
    const { held, orders } = await this.holdings(spender, order.symbol);
    // If the order is not the credential's own, all pending orders count together. Otherwise many small ones could be
    // moved one by one.
    const atStake = held.tickets.has(order.ticket) ? lots : sum(orders.map(({ volume_current }) => volume_current));
    if (Math.max(lots, atStake) <= size) return { intent };

    const type = order.type ?? 'buy';
    const { price = price_open, stoplimit = price_stoplimit, sl = order.sl } = intent;
    const quote = dealingPrice(sideOf(type), await this.market.tick(spender.account, order.symbol));
    const before = { type, price: price_open, stoplimit: price_stoplimit, sl: order.sl, tp };
    return {
      intent,
      approval: { side: sideOf(type), lots, sl, entry: openingPrice(type, price, stoplimit), quote, before },
    };
  }

  /** Widening or removing a stop puts the position's lots at risk again, so the budget applies as to opening them. */
  async changeOfLevels(spender: Spender, intent: IntentOf<'levels'>, position: Position): Promise<Trade> {
    const { sl } = intent;
    if (!spender.budget || sl === undefined) return { intent, position };
    // Marked `tighten_only`, so that it cannot widen the stop if someone tightens that further while this waits.
    if (!widensStop(position, sl)) return { intent: { ...intent, tighten_only: true }, position };

    const { type, volume: lots, price_open: price, price_current: quote, tp } = position;
    const size = approvalSize(spender, lots);
    if (size === undefined) return { intent, position };
    const { held, positions } = await this.holdings(spender, position.symbol);
    const isOwn = [...held.positions].some(([open, own]) => open.identifier === position.identifier && own >= lots);
    // If the position is not the credential's own, all positions count together. Otherwise many small ones could lose
    // their stops one by one.
    if (Math.max(lots, isOwn ? 0 : sum(positions.map(({ volume }) => volume))) <= size) return { intent, position };
    const before = { type, price, stoplimit: 0, sl: position.sl, tp };
    return { intent, position, approval: { side: type, lots, sl, entry: price, quote, before } };
  }

  /** Gives the order the stop that it is going to have, which may be its position's or the account's default one. */
  private async measurable({ account }: Spender, asked: IntentOf<'place'>): Promise<IntentOf<'place'>> {
    const { symbol } = asked;
    const survey = await this.market.connectedTerminal(account).call('survey', { symbol });
    // This names the cause: a misspelled symbol, or one without a price.
    if (!survey.tick) await this.market.tick(account, symbol);
    const intent = measurableOrder(asked, survey);
    if (intent.sl || intent.reduce_only || !account.limits?.default_stop) return intent;
    const { intent: judged } = await this.preTradeCheck.preview(account, intent);
    return judged.kind === 'place' ? { ...intent, sl: judged.sl } : intent;
  }

  private async holdings({ actor, account }: Spender, symbol: string) {
    const terminal = this.market.connectedTerminal(account);
    const listed = await terminal.call('survey', { symbol });
    const survey = { ...listed, orders: await this.pulled.addTo(account.id, listed.orders) };
    const held = await this.unapproved.of(actor, account, terminal, survey);
    return { ...survey, held, netting: survey.info.margin_mode !== 'hedging' };
  }
}

/**
 * The lots above which a person must approve, if the budget has such a size. Throws if `lots` are more than the budget
 * allows at all.
 */
function approvalSize(spender: Spender, lots: number): number | undefined {
  const budget = spender.budget ?? {};
  const breach = overLots(budget, lots);
  if (breach) throw new BudgetExceeded(breach);
  return budget.approval_above_lots;
}
