import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { BudgetExceeded, Budgets, overLots } from '../orders/sending/budgets.js';
import type { Answer } from '../platform/api/answer.js';
import type { Call } from '../platform/api/endpoint.js';
import { Config } from '../platform/config.js';
import type { Actor, Grant } from '../platform/principal.js';
import type { InstructionView } from './instruction.dto.js';
import { InstructionsService, makerOf } from './instructions.service.js';
import type { OpenTrade } from './open-trade.dto.js';
import { TradedAccounts } from './traded-accounts.js';
import { openInstruction } from './words/to-instruction.js';

@Injectable()
export class OpenTradeService {
  constructor(
    private readonly tradedAccounts: TradedAccounts,
    private readonly instructions: InstructionsService,
    private readonly budgets: Budgets,
    @Inject(Config) private readonly config: Config,
  ) {}

  async open(call: Call<string[], OpenTrade>): Promise<Answer<InstructionView>> {
    // The note is no part of the words, so a retry that puts its reason differently is still the same trade.
    const { accounts: named, workspace, note, test: dry, idempotency_key: key, ...words } = call.input;
    const { accounts, grant } = await this.tradedAccounts.of(call.caller, named, workspace);
    const maker = makerOf(call);
    const instruction = async (nowMs: number) => {
      const open = openInstruction(words, { nowMs });
      await this.refuseOverBudget(maker, grant, words.lots ?? 0, accounts.length);
      return open;
    };
    const giving = { maker, grant, accounts, key, words, instruction, arrivedMs: call.arrivedMs, note, dry };
    return this.instructions.answer(await this.instructions.give(giving), Clock.nowMs() + this.config.ANSWER_WAIT_MS);
  }

  /** What the budget refuses whatever the prices are. Each entry is checked against all of it again when it is stored. */
  private async refuseOverBudget(maker: Actor, { budget, workspace }: Grant, lots: number, entries: number) {
    const tooLarge = budget && overLots(budget, lots);
    if (tooLarge) throw new BudgetExceeded(tooLarge);
    const limit = budget?.max_entries_per_day;
    if (limit === undefined) return;
    const value = entries + (await this.budgets.entriesToday(maker, { workspaceId: workspace }));
    if (value > limit) throw new BudgetExceeded({ rule: 'budget.max_entries_per_day', limit, value });
  }
}
