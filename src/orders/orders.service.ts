import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { AccountCall } from '../accounts/account-call.js';
import type { Account } from '../accounts/account.entity.js';
import { Clock } from '../clock/clock.js';
import { MarketService } from '../market/market.service.js';
import { Answer } from '../platform/api/answer.js';
import { Config } from '../platform/config.js';
import { Extensions, type MethodOf } from '../platform/extensions.js';
import { unlessTerminalFailed } from '../protocol/failure.js';
import { ApiError } from '../platform/errors.js';
import { openingPrice } from '../trading/exposure.js';
import type { Order, Ticket } from '../trading/records.js';
import { tightensStop } from '../trading/stops.js';
import { isMarketType } from '../trading/vocabulary.js';
import { isInMoney } from './budgets/money-verdict.js';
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
import type { CancelOrder, CloseBy, ClosePosition, ModifyOrder, PlaceOrder, SetPositionLevels } from './orders.dto.js';
import { latestTicket, PulledOrders } from './pulled/pulled-orders.js';
import { fingerprintOf } from './requests/fingerprint.js';
import { RequestWaiter } from './requests/request-waiter.js';
import { tradeAnswer, type RequestView } from './requests/request.views.js';
import { BudgetedTrades } from './sending/budgeted-trades.js';
import { spenderOf } from './sending/budgets.js';
import { Intake } from './sending/intake.js';
import type { Trade } from './sending/new-request.js';
import { ExitPriority } from './sending/exit-priority.js';
import { WarnsOfStop } from './stop-warning.js';

/** Left out of a market order's fingerprint: a retry may well carry a fresher quote, and is still the same trade. */
const WITHOUT_QUOTE = { price: undefined, deviation: undefined };

/** The six trade calls, each of which becomes one stored request. */
@Injectable()
export class OrdersService implements OnModuleInit {
  private warnOfStop?: MethodOf<typeof WarnsOfStop>;

  constructor(
    private readonly intake: Intake,
    private readonly waiter: RequestWaiter,
    private readonly market: MarketService,
    private readonly exitPriority: ExitPriority,
    private readonly budgeted: BudgetedTrades,
    private readonly levelCheck: LevelCheck,
    private readonly pulled: PulledOrders,
    @Inject(Config) private readonly config: Config,
    private readonly extensions: Extensions,
  ) {}

  onModuleInit(): void {
    this.warnOfStop = this.extensions.all(WarnsOfStop)[0]?.run;
  }

  place(call: AccountCall<PlaceOrder>) {
    const { subject: account, input } = call;
    const disregarded = isMarketType(input.type) ? WITHOUT_QUOTE : {};
    const spender = spenderOf(call.caller, account);
    const readsTerminal = isInMoney(spender.budget) || this.levelCheck.needsQuote(account.id, input);
    return this.trade(call, 'place', { disregarded, readsTerminal }, async () => {
      const terminal = this.terminalForEntry(account);
      const intent = placeIntent(input, terminal.clock);
      await this.levelCheck.ofOrder(account.id, terminal, intent);
      return this.budgeted.newOrder(spender, intent);
    });
  }

  modify(call: AccountCall<ModifyOrder>) {
    const { subject: account, input } = call;
    return this.trade(call, 'modify', {}, async () => {
      const terminal = this.terminalForEntry(account);
      const order = await this.orderNamed(account, await terminal.call('orders', {}), input.order);
      const { price = order.price_open, stoplimit = order.price_stoplimit } = input;
      requireInReach(input, openingPrice(order.type, price, stoplimit), order);
      return this.budgeted.changeOfOrder(
        spenderOf(call.caller, account),
        modifyIntent(input, order, terminal.clock),
        order,
      );
    });
  }

  cancel(call: AccountCall<CancelOrder>) {
    return this.trade(call, 'cancel', {}, async () => {
      const orders = await this.exitPriority.read(call.subject, (terminal) => terminal.call('orders', {}));
      const { ticket, symbol } = await this.orderNamed(call.subject, orders, call.input.order);
      return { intent: { kind: 'cancel', order: ticket, symbol } };
    });
  }

  async setLevels(call: AccountCall<SetPositionLevels>) {
    const { subject: account, input } = call;
    const answer = await this.changeLevels(call);
    if (answer.status !== 200 || answer.body.replayed || input.sl === undefined) return answer;
    const warning = await this.warnOfStop?.(account, input.position, input.sl).catch(unlessTerminalFailed);
    return warning ? new Answer(200, { ...answer.body, message: `${answer.body.message} ${warning}` }) : answer;
  }

  private changeLevels(call: AccountCall<SetPositionLevels>) {
    const { position: ticket, sl, tp } = call.input;
    return this.trade(call, 'levels', {}, async () => {
      if (call.overLimit && !sl) throw call.overLimit;
      const position = findPosition(await this.positionsForExit(call.subject), ticket);
      if (call.overLimit && !tightensStop(position, sl)) throw call.overLimit;
      requireInReach({ sl, tp }, position.price_current, position);
      return this.budgeted.changeOfLevels(
        spenderOf(call.caller, call.subject),
        levelsIntent(call.input, position),
        position,
      );
    });
  }

  close(call: AccountCall<ClosePosition>) {
    const { subject: account, input } = call;
    return this.trade(call, 'close', { disregarded: WITHOUT_QUOTE }, async () => {
      const position = findPosition(await this.positionsForExit(account), input.position);
      let volume = input.volume ?? position.volume;
      if (input.percent !== undefined) {
        const rules = await this.exitPriority.read(account, (terminal) =>
          terminal.call('symbol', { symbol: position.symbol }),
        );
        volume = lotsForPercent(position, input.percent, rules);
      }
      return { intent: closeIntent(input, position, volume), position, closesAll: volume >= position.volume };
    });
  }

  closeBy(call: AccountCall<CloseBy>) {
    return this.trade(call, 'close_by', {}, async () => {
      const positions = await this.positionsForExit(call.subject);
      const position = findPosition(positions, call.input.position);
      const intent = closeByIntent(position, findPosition(positions, call.input.position_by));
      // It closes the smaller position whole, so it cannot execute twice. Nor does it change the net lots.
      return { intent, position, closesAll: true };
    });
  }

  private async trade(
    { caller, via: source, subject: account, input, arrivedMs }: AccountCall<{ idempotency_key?: string }>,
    kind: Trade['intent']['kind'],
    { disregarded, readsTerminal = true }: { disregarded?: object; readsTerminal?: boolean },
    prepare: () => Trade | Promise<Trade>,
  ): Promise<Answer<RequestView>> {
    const fingerprint = fingerprintOf(kind, { ...input, ...disregarded });
    const submission = { ...spenderOf(caller, account), source, key: input.idempotency_key, fingerprint, arrivedMs };
    // A replay must not have to wait for a read of the terminal.
    const known = readsTerminal ? await this.intake.replay(submission) : undefined;
    const { request, replayed } = known ?? (await this.intake.submit(submission, prepare));
    return tradeAnswer(await this.waiter.answer(request, Clock.nowMs() + this.config.ANSWER_WAIT_MS), replayed);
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

  /** An order that was put back after a closed window still answers to its old ticket. */
  private async orderNamed({ id }: Account, listed: Order[], ticket: Ticket): Promise<Order> {
    if (listed.some((order) => order.ticket === ticket)) return findOrder(listed, ticket);
    const reading = await this.pulled.read(id, listed, [ticket]);
    const latest = latestTicket(reading, ticket);
    // The list may not show the new ticket yet. If the order is gone instead, the broker says so.
    const unlisted = [...reading.successors.values()].map((next) => ({ ...next.before, ticket: next.ticket }));
    return findOrder([...reading.orders, ...unlisted], latest);
  }

  private positionsForExit(account: Account) {
    return this.exitPriority.read(account, (terminal) => terminal.call('positions', {}));
  }
}
