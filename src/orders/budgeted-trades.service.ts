import { Injectable } from '@nestjs/common';
import type { AccountCall } from '../accounts/account-call.js';
import { MarketService } from '../market/market.service.js';
import { grantOn } from '../platform/principal.js';
import { openingPrice } from '../trading/exposure.js';
import { difference, sum } from '../trading/grid.js';
import type { IntentOf } from '../trading/intent.js';
import { dealingPrice, type Order, type Position } from '../trading/records.js';
import { widensStop } from '../trading/stops.js';
import { isMarketType, sideOf } from '../trading/vocabulary.js';
import { limitExceeded, overLots } from './sending/budgets.js';
import type { Trade } from './sending/new-request.js';
import { UnapprovedLots } from './sending/unapproved-lots.js';

export const budgetOf = ({ caller, subject }: AccountCall) => grantOn(caller, subject)?.budget;

/** Applies a credential's budget to a trade: refuses it, makes it wait for a person's approval, or lets it through. */
@Injectable()
export class BudgetedTrades {
  constructor(
    private readonly market: MarketService,
    private readonly unapproved: UnapprovedLots,
  ) {}

  /**
   * The order needs approval if it takes the lots that the credential holds on the account above `approval_above_lots`.
   */
  async newOrder(call: AccountCall, intent: IntentOf<'place'>): Promise<Trade> {
    const { symbol, type, volume: lots, sl = 0, price, stoplimit } = intent;
    const size = approvalSize(call, lots);
    if (size === undefined) return { intent };
    const side = sideOf(type);
    const order = { side, lots, sl, entry: isMarketType(type) ? undefined : openingPrice(type, price, stoplimit) };

    const holdings = lots <= size ? await this.holdings(call, symbol) : undefined;
    if (holdings) {
      const { positions, otherLots, sinceId, counted } = holdings.held;
      // The two sides of a netted symbol cannot be open together.
      const isReplaced = (open: Position) => holdings.netting && open.symbol === symbol && open.type !== side;
      const held = [...positions].filter(([open]) => !isReplaced(open)).map(([, own]) => own);
      const lotsLeft = difference(size, sum([lots, otherLots, ...held]));
      const approval = { ...order, quote: holdings.tick ? dealingPrice(side, holdings.tick) : 0 };
      if (lotsLeft >= 0) return { intent, withoutApproval: { sinceId, counted, lotsLeft, approval } };
    }
    return { intent, approval: { ...order, quote: dealingPrice(side, await this.market.tick(call.subject, symbol)) } };
  }

  /** The budget applies as to a new order, or an order placed far from the market could be moved onto it unchecked. */
  async changeOfOrder(call: AccountCall, intent: IntentOf<'modify'>, order: Order): Promise<Trade> {
    const { volume_current: lots, price_open, price_stoplimit, tp } = order;
    const size = approvalSize(call, lots);
    if (size === undefined) return { intent };
    const { held, orders } = await this.holdings(call, order.symbol);
    // If the order is not the credential's own, all pending orders count together. Otherwise many small ones could be
    // moved one by one.
    const atStake = held.tickets.has(order.ticket) ? lots : sum(orders.map(({ volume_current }) => volume_current));
    if (Math.max(lots, atStake) <= size) return { intent };

    const type = order.type ?? 'buy';
    const { price = price_open, stoplimit = price_stoplimit, sl = order.sl } = intent;
    const quote = dealingPrice(sideOf(type), await this.market.tick(call.subject, order.symbol));
    const before = { type, price: price_open, stoplimit: price_stoplimit, sl: order.sl, tp };
    return {
      intent,
      approval: { side: sideOf(type), lots, sl, entry: openingPrice(type, price, stoplimit), quote, before },
    };
  }

  /** Widening or removing a stop puts the position's lots at risk again, so the budget applies as to opening them. */
  async changeOfLevels(call: AccountCall, intent: IntentOf<'levels'>, position: Position): Promise<Trade> {
    const { sl } = intent;
    if (!budgetOf(call) || sl === undefined) return { intent, position };
    // Marked `tighten_only`, so that it cannot widen the stop if someone tightens that further while this waits.
    if (!widensStop(position, sl)) return { intent: { ...intent, tighten_only: true }, position };

    const { type, volume: lots, price_open: price, price_current: quote, tp } = position;
    const size = approvalSize(call, lots);
    if (size === undefined) return { intent, position };
    const { held, positions } = await this.holdings(call, position.symbol);
    const isOwn = [...held.positions].some(([open, own]) => open.identifier === position.identifier && own >= lots);
    // If the position is not the credential's own, all positions count together. Otherwise many small ones could lose
    // their stops one by one.
    if (Math.max(lots, isOwn ? 0 : sum(positions.map(({ volume }) => volume))) <= size) return { intent, position };
    const before = { type, price, stoplimit: 0, sl: position.sl, tp };
    return { intent, position, approval: { side: type, lots, sl, entry: price, quote, before } };
  }

  private async holdings({ caller, subject: account }: AccountCall, symbol: string) {
    const terminal = this.market.connectedTerminal(account);
    const survey = await terminal.call('survey', { symbol });
    const held = await this.unapproved.of(caller, account, terminal, survey);
    return { ...survey, held, netting: survey.info.margin_mode !== 'hedging' };
  }
}

/**
 * The lots above which a person must approve, if the budget has such a size. Throws if `lots` are more than the budget
 * allows at all.
 */
function approvalSize(call: AccountCall, lots: number): number | undefined {
  const budget = budgetOf(call) ?? {};
  const breach = overLots(budget, lots);
  if (breach) throw limitExceeded(breach);
  return budget.approval_above_lots;
}
