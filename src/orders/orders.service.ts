import { Inject, Injectable } from '@nestjs/common';
import type { AccountCall } from '../accounts/account-call.js';
import type { Account } from '../accounts/account.entity.js';
import { MarketService } from '../market/market.service.js';
import type { Answer } from '../platform/api/answer.js';
import { Config } from '../platform/config.js';
import { ApiError } from '../platform/errors.js';
import { grantOn } from '../platform/principal.js';
import { openingPrice, tightensStop } from '../trading/exposure.js';
import { difference, roundMoney } from '../trading/grid.js';
import { TradeIntent } from '../trading/intent.js';
import { describeBreach } from '../trading/limits.js';
import { dealingPrice } from '../trading/records.js';
import { refusalAdvice, retcodeName } from '../trading/retcodes.js';
import { tagComment } from '../trading/tag.js';
import { isMarketType, sideOf } from '../trading/vocabulary.js';
import {
  closeByIntent,
  closeIntent,
  findOrder,
  findPosition,
  levelsIntent,
  lotsForPercent,
  modifyIntent,
  placeIntent,
} from './intents.js';
import { LevelCheck, requireInReach } from './level-check.js';
import type {
  CancelOrder,
  CheckOrder,
  CheckView,
  CloseBy,
  ClosePosition,
  ModifyOrder,
  PlaceOrder,
  PositionLevels,
} from './orders.dto.js';
import { fingerprintOf } from './requests/fingerprint.js';
import { RequestWaiter } from './requests/request-waiter.js';
import type { Approval } from './requests/request.entity.js';
import { sentView, tradeAnswer, type RequestView } from './requests/request.views.js';
import { Budgets, limitExceeded, overLots } from './sending/budgets.js';
import { Checkpoint } from './sending/checkpoint.js';
import { Intake, type Trade } from './sending/intake.js';
import { RejectionAdvisor } from './sending/rejection-advisor.js';
import { RightOfWay } from './sending/right-of-way.js';

/** A client that retries a market order may well send a fresher quote. It is the same trade. */
const WITHOUT_QUOTE = { price: undefined, deviation: undefined };

const budgetOf = ({ caller, subject }: AccountCall) => grantOn(caller, subject)?.budget;

/** The six trade calls, each of which becomes one stored request, and the dry run. */
@Injectable()
export class OrdersService {
  constructor(
    private readonly intake: Intake,
    private readonly waiter: RequestWaiter,
    private readonly market: MarketService,
    private readonly rightOfWay: RightOfWay,
    private readonly budgets: Budgets,
    private readonly checkpoint: Checkpoint,
    private readonly advisor: RejectionAdvisor,
    private readonly levelCheck: LevelCheck,
    @Inject(Config) private readonly config: Config,
  ) {}

  place(call: AccountCall<PlaceOrder>) {
    const { subject: account, input } = call;
    const disregarded = isMarketType(input.type) ? WITHOUT_QUOTE : {};
    const readsTerminal = this.levelCheck.needsQuote(account.id, input);
    return this.trade(call, 'place', { disregarded, readsTerminal }, async () => {
      const terminal = this.terminalForEntry(account);
      const intent = placeIntent(input, terminal.clock);
      const { type, volume: lots, sl = 0, price, stoplimit } = intent;
      const breach = overLots(budgetOf(call) ?? {}, lots);
      if (breach) throw limitExceeded(breach);
      // The check can wait for the terminal, and that must not add to the time in which the order may be sent.
      const notAfterMs = Date.now() + this.config.ENTRY_DEADLINE_MS;
      await this.levelCheck.ofOrder(account.id, terminal, intent);
      const trade = await this.withApproval(call, intent, {
        side: sideOf(type),
        lots,
        sl,
        entry: isMarketType(type) ? undefined : openingPrice(type, price, stoplimit),
      });
      return trade.approval ? trade : { ...trade, notAfterMs };
    });
  }

  modify(call: AccountCall<ModifyOrder>) {
    const { subject: account, input } = call;
    return this.trade(call, 'modify', {}, async () => {
      const terminal = this.terminalForEntry(account);
      const order = findOrder(await terminal.call('orders', {}), input.order);
      const { price = order.price_open, stoplimit = order.price_stoplimit, sl = order.sl } = input;
      const side = order.type?.startsWith('sell') ? 'sell' : 'buy';
      requireInReach(input, openingPrice(order.type, price, stoplimit), order);
      // Bound as a new order is, or one that lies far from the market could be moved onto it.
      const breach = overLots(budgetOf(call) ?? {}, order.volume_current);
      if (breach) throw limitExceeded(breach);
      return this.withApproval(call, modifyIntent(input, order, terminal.clock), {
        side,
        lots: order.volume_current,
        sl,
        entry: openingPrice(order.type, price, stoplimit),
      });
    });
  }

  cancel(call: AccountCall<CancelOrder>) {
    return this.trade(call, 'cancel', {}, async () => {
      const orders = await this.rightOfWay.read(call.subject, (terminal) => terminal.call('orders', {}));
      const { ticket, symbol } = findOrder(orders, call.input.order);
      return { intent: { kind: 'cancel', order: ticket, symbol } };
    });
  }

  setLevels(call: AccountCall<PositionLevels>) {
    const { position: ticket, sl, tp } = call.input;
    return this.trade(call, 'levels', {}, async () => {
      if (call.overLimit && !sl) throw call.overLimit;
      const position = findPosition(await this.positionsForExit(call.subject), ticket);
      if (call.overLimit && !tightensStop(position, sl)) throw call.overLimit;
      requireInReach({ sl, tp }, position.price_current, position);
      return { intent: levelsIntent(call.input, position), position };
    });
  }

  close(call: AccountCall<ClosePosition>) {
    const { subject: account, input } = call;
    return this.trade(call, 'close', { disregarded: WITHOUT_QUOTE }, async () => {
      const position = findPosition(await this.positionsForExit(account), input.position);
      let volume = input.volume ?? position.volume;
      if (input.percent !== undefined) {
        const rules = await this.rightOfWay.read(account, (terminal) =>
          terminal.call('symbol', { symbol: position.symbol }),
        );
        volume = lotsForPercent(position, input.percent, rules);
      }
      return { intent: closeIntent(input, position, volume), position };
    });
  }

  closeBy(call: AccountCall<CloseBy>) {
    return this.trade(call, 'close_by', {}, async () => {
      const positions = await this.positionsForExit(call.subject);
      const position = findPosition(positions, call.input.position);
      return { intent: closeByIntent(position, findPosition(positions, call.input.position_by)), position };
    });
  }

  async check(call: AccountCall<CheckOrder>): Promise<CheckView> {
    const { caller, subject: account, input, via } = call;
    const terminal = this.market.connectedTerminal(account);
    const intent = placeIntent(input, terminal.clock);
    await this.levelCheck.ofOrder(account.id, terminal, intent);
    const { sent, result } = await terminal.call('check', {
      intent: { ...intent, comment: tagComment('dryrun', via, intent.comment) },
    });
    const budget = budgetOf(call) ?? {};
    const breach =
      overLots(budget, intent.volume) ??
      (await this.budgets.overEntries(budget, caller, account)) ??
      (await this.checkpoint.preview(account, intent));
    const passed = result.retcode === 0 && !breach;
    // MT5 gives the whole account's margin afterwards. Callers want to know this trade's share.
    const margin = result.retcode === 0 ? await this.marginAdded(account, result.margin) : 0;
    const advice = await this.advisor.onRetcode(terminal, intent, sent, result.retcode);
    const causes = breach ? [describeBreach(breach), advice] : [advice ?? refusalAdvice(result.retcode)];
    return {
      sent: sentView(sent),
      result: { passed, ...result, retcode_name: retcodeName(result.retcode), margin },
      ...(breach && { error: 'limit_exceeded', ...breach }),
      message: passed
        ? 'The check passed. Nothing was sent, and the broker can still refuse the real order.'
        : ['The check failed.', ...causes, 'Nothing was sent.'].filter(Boolean).join(' '),
    };
  }

  private async withApproval(
    call: AccountCall,
    intent: TradeIntent,
    order: Omit<Approval, 'url' | 'quote'>,
  ): Promise<Trade> {
    if (order.lots <= (budgetOf(call)?.approval_above_lots ?? Infinity)) return { intent };
    const quote = dealingPrice(order.side, await this.market.tick(call.subject, intent.symbol));
    return { intent, approval: { ...order, quote } };
  }

  private async marginAdded(account: Account, marginAfter: number): Promise<number> {
    const { info } = await this.market.connectedTerminal(account).call('report', {});
    return Math.max(0, roundMoney(difference(marginAfter, info?.margin ?? 0), info?.currency_digits));
  }

  private async trade(
    { caller: actor, via: source, subject: account, input }: AccountCall<{ idempotency_key?: string }>,
    kind: Trade['intent']['kind'],
    { disregarded, readsTerminal = true }: { disregarded?: object; readsTerminal?: boolean },
    prepare: () => Trade | Promise<Trade>,
  ): Promise<Answer<RequestView>> {
    const fingerprint = fingerprintOf(kind, { ...input, ...disregarded });
    const submission = {
      account,
      actor,
      source,
      key: input.idempotency_key,
      fingerprint,
      budget: grantOn(actor, account)?.budget,
    };
    // A replay must not have to wait for a read of the terminal.
    const known = readsTerminal ? await this.intake.replay(submission) : undefined;
    const { request, replayed } = known ?? (await this.intake.submit(submission, prepare));
    return tradeAnswer(await this.waiter.outcome(request, Date.now() + this.config.ANSWER_WAIT_MS), replayed);
  }

  private terminalForEntry(account: Account) {
    if (account.killSince === null && account.heldSince === null) return this.market.connectedTerminal(account);
    if (account.killSince === null) {
      throw new ApiError(
        'entries_held',
        'The database was restored, so nothing can be opened until the operator runs `fillgate resume`. Exits pass.',
      );
    }
    throw new ApiError(
      'kill_switch_engaged',
      'The kill switch is engaged, so nothing can be opened until it is lifted. Ask the owner before lifting it.',
    );
  }

  private positionsForExit(account: Account) {
    return this.rightOfWay.read(account, (terminal) => terminal.call('positions', {}));
  }
}
