import { Injectable } from '@nestjs/common';
import type { AccountCall } from '../accounts/account-call.js';
import { Account } from '../accounts/account.entity.js';
import { MarketService } from '../market/market.service.js';
import { RiskPricing } from '../market/risk-pricing.service.js';
import { ApiError } from '../platform/errors.js';
import { TerminalFailure, unlessTerminalFailed } from '../protocol/failure.js';
import { openingPrice } from '../trading/exposure.js';
import { roundMoney, difference } from '../trading/grid.js';
import { describeBreach } from '../trading/breach-wording.js';
import { refusalAdvice, retcodeName } from '../trading/retcodes.js';
import { tagComment } from '../trading/tag.js';
import { isMarketType, sideOf } from '../trading/vocabulary.js';
import { placeIntent } from './intents.js';
import { LevelCheck } from './level-check.js';
import { CheckOrder, CheckView } from './orders.dto.js';
import { sentView, BreachView } from './requests/request.views.js';
import { BudgetedTrades } from './sending/budgeted-trades.js';
import { spenderOf } from './sending/budgets.js';
import { PreTradeCheck } from './sending/pre-trade-check.js';
import { RejectionAdvisor } from './sending/rejection-advisor.js';

/** The dry run of a new order: the caller's budget, the account's limits and the terminal's own check. */
@Injectable()
export class OrderCheckService {
  constructor(
    private readonly market: MarketService,
    private readonly pricing: RiskPricing,
    private readonly budgeted: BudgetedTrades,
    private readonly preTradeCheck: PreTradeCheck,
    private readonly advisor: RejectionAdvisor,
    private readonly levelCheck: LevelCheck,
  ) {}

  async check(call: AccountCall<CheckOrder>): Promise<CheckView> {
    const { caller, subject: account, input, via } = call;
    const terminal = this.market.connectedTerminal(account);
    const asked = placeIntent(input, terminal.clock);
    await this.levelCheck.ofOrder(account.id, terminal, asked);
    const preview = await this.preTradeCheck.preview(account, {
      ...asked,
      comment: tagComment('dryrun', via, asked.comment),
    });
    const { intent } = preview;
    const { sent, result } = await terminal.call('check', { intent });
    // An order that the terminal finds fault with may have no price, without which a budget cannot be checked.
    const ofBudget = await this.budgeted.preview(spenderOf(caller, account), asked).catch((error: unknown) => {
      if (result.retcode === 0 || !(error instanceof ApiError || error instanceof TerminalFailure)) throw error;
    });
    const breach = ofBudget?.breach ?? preview.breach;
    const passed = result.retcode === 0 && !breach;
    // MT5 gives the whole account's margin afterwards. Callers want to know this trade's share.
    const margin = result.retcode === 0 ? await this.marginAdded(account, result.margin) : 0;
    const advice = await this.advisor.onRetcode(terminal, asked, sent, result.retcode);
    const causes = breach ? [describeBreach(breach), advice] : [advice ?? refusalAdvice(result.retcode)];

    // An order that goes without its levels gets them after the fill.
    const sl = sent.sl || (intent.kind === 'place' && !intent.reduce_only ? (intent.sl ?? 0) : 0);
    const entry = isMarketType(asked.type) ? undefined : openingPrice(sent.type, sent.price, sent.stoplimit);
    const order = { symbol: asked.symbol, side: sideOf(asked.type), lots: asked.volume, sl, entry };
    const { risk = null } = (await this.pricing.ofOrder(account, order).catch(unlessTerminalFailed)) ?? {};
    return {
      sent: sentView(sent),
      result: { passed, ...result, retcode_name: retcodeName(result.retcode), margin },
      sl,
      risk,
      ...(breach && { error: 'limit_exceeded', ...BreachView.parse(breach) }),
      message: passed
        ? `The check passed. Nothing was sent, and the broker can still refuse the real order.${ofBudget?.needsApproval ? ' It would wait for a person to approve it.' : ''}`
        : ['The check failed.', ...causes, 'Nothing was sent.'].filter(Boolean).join(' '),
    };
  }

  private async marginAdded(account: Account, marginAfter: number): Promise<number> {
    const { info } = await this.market.connectedTerminal(account).call('report', {});
    return Math.max(0, roundMoney(difference(marginAfter, info?.margin ?? 0), info?.currency_digits));
  }
}
