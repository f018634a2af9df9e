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

/** What a credential's budget makes of a trade: it refuses it, has it wait for a person, or lets it be. */
@Injectable()
export class BudgetedTrades {
  constructor(
    private readonly market: MarketService,
    private readonly unapproved: UnapprovedLots,
  ) {}

  /** It waits for a person if it takes what the credential holds on the account above the size. */
  async newOrder(call: AccountCall, intent: IntentOf<'place'>): Promise<Trade> {
    const { symbol, type, volume: lots, sl = 0, price, stoplimit } = intent;
    const size = approvalSize(call, lots);
    if (size === undefined) return { intent };
    const side = sideOf(type);
    const order = { side, lots, sl, entry: isMarketType(type) ? undefined : openingPrice(type, price, stoplimit) };

    const look = lots <= size ? await this.look(call, symbol) : undefined;
    if (look) {
      const { positions, otherLots, sinceId, counted } = look.held;
      // The two sides of a netted symbol cannot be open together.
      const isReplaced = (open: Position) => look.netting && open.symbol === symbol && open.type !== side;
      const held = [...positions].filter(([open]) => !isReplaced(open)).map(([, own]) => own);
      const lotsLeft = difference(size, sum([lots, otherLots, ...held]));
      const approval = { ...order, quote: look.tick ? dealingPrice(side, look.tick) : 0 };
      if (lotsLeft >= 0) return { intent, withoutApproval: { sinceId, counted, lotsLeft, approval } };
    }
    return { intent, approval: { ...order, quote: dealingPrice(side, await this.market.tick(call.subject, symbol)) } };
  }

  /** Bound as a new order is, or one that lies far from the market could be moved onto it. */
  async changeOfOrder(call: AccountCall, intent: IntentOf<'modify'>, order: Order): Promise<Trade> {
    const { volume_current: lots, price_open, price_stoplimit, tp } = order;
    const size = approvalSize(call, lots);
    if (size === undefined) return { intent };
    const { held, orders } = await this.look(call, order.symbol);
    // Others' orders count together, or they could be moved one small one at a time.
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

  /** To widen or remove a stop puts the position's lots at risk anew, so it is bound as opening them is. */
  async changeOfLevels(call: AccountCall, intent: IntentOf<'levels'>, position: Position): Promise<Trade> {
    const { sl } = intent;
    if (!budgetOf(call) || sl === undefined) return { intent, position };
    // If the stop is tightened while this waits, this must not become the widening that it was not judged as.
    if (!widensStop(position, sl)) return { intent: { ...intent, tighten_only: true }, position };

    const { type, volume: lots, price_open: price, price_current: quote, tp } = position;
    const size = approvalSize(call, lots);
    if (size === undefined) return { intent, position };
    const { held, positions } = await this.look(call, position.symbol);
    const isOwn = [...held.positions].some(([open, own]) => open.identifier === position.identifier && own >= lots);
    // Others' positions count together, or they could be stripped one small one at a time.
    if (Math.max(lots, isOwn ? 0 : sum(positions.map(({ volume }) => volume))) <= size) return { intent, position };
    const before = { type, price, stoplimit: 0, sl: position.sl, tp };
    return { intent, position, approval: { side: type, lots, sl, entry: price, quote, before } };
  }

  private async look({ caller, subject: account }: AccountCall, symbol: string) {
    const terminal = this.market.connectedTerminal(account);
    const survey = await terminal.call('survey', { symbol });
    const held = await this.unapproved.of(caller, account, terminal, survey);
    return { ...survey, held, netting: survey.info.margin_mode !== 'hedging' };
  }
}

/** The size above which a person is asked, if there is one. Throws if the lots are more than the budget allows at all. */
function approvalSize(call: AccountCall, lots: number): number | undefined {
  const budget = budgetOf(call) ?? {};
  const breach = overLots(budget, lots);
  if (breach) throw limitExceeded(breach);
  return budget.approval_above_lots;
}
