import { Injectable } from '@nestjs/common';
import Big from 'big.js';
import type { AccountCall } from '../../accounts/account-call.js';
import type { Account } from '../../accounts/account.entity.js';
import { readFirstRisks } from '../../execution/deliveries/first-risks.js';
import { positionPlanCount, type FollowedPlan } from '../../execution/exit-plans/attachment.js';
import { BreakEvenCosts } from '../../execution/exit-plans/break-even-costs.js';
import { ExitPlanStore } from '../../execution/exit-plans/exit-plan-store.js';
import { PLAIN_WORDING } from '../../execution/instructions/owner.js';
import { PositionPlans } from '../../execution/position-plans.js';
import { SymbolResolver } from '../../execution/symbols/symbol-resolver.js';
import { ExitPriority } from '../../orders/sending/exit-priority.js';
import { ApiError } from '../../platform/errors.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { gain, priceLevels } from '../../trading/levels.js';
import type { Position, Ticket } from '../../trading/records.js';
import { riskDistance } from '../../trading/risk-multiples.js';
import { makerOf } from '../instructions.service.js';
import type { ProtectionChange } from '../words/to-instruction.js';
import type { ManagePositions } from './manage.dto.js';
import { chooseBy, onlyTightens, refuseMorePlans, refuseSelection, setsRules, type Protected } from './selection.js';
import { specsOf } from './specs.js';

type Call = AccountCall<ManagePositions>;
type Plans = ReadonlyMap<Ticket, FollowedPlan>;

/** Finds the positions that a call is about, and refuses the call whole before anything is stored or changed. */
@Injectable()
export class PositionChooser {
  constructor(
    private readonly exitPriority: ExitPriority,
    private readonly resolver: SymbolResolver,
    private readonly costs: BreakEvenCosts,
    private readonly plans: PositionPlans,
    private readonly exitPlans: ExitPlanStore,
  ) {}

  choose(call: Call, change: ProtectionChange): Promise<Position[]> {
    const { subject: account, input, overLimit } = call;
    return this.exitPriority.read(account, async (terminal) => {
      let chosen = chooseBy(input, await terminal.call('positions', {}));
      if (input.symbol !== undefined) chosen = await this.onSymbol(terminal, input.symbol, chosen);
      if (input.winners) chosen = await this.winners(account, terminal, chosen);
      const unfit = refuseSelection(change, chosen);
      if (unfit) throw unfit;

      const plans = await this.plans.of(account, chosen);
      const changeable = plans.size > 0 ? await this.withoutClashes(call, change, chosen) : chosen;
      if (overLimit && !onlyTightens(change, await this.compared(account, terminal, change, changeable, plans)))
        throw overLimit;
      await this.requireRoom(account, setsRules(change) ? chosen.length - plans.size : 0);
      return chosen;
    });
  }

  private async onSymbol(terminal: RemoteTerminal, name: string, positions: Position[]): Promise<Position[]> {
    const held = [...new Set(positions.map(({ symbol }) => symbol))];
    const meant = await this.resolver.among(terminal, name, held, PLAIN_WORDING);
    const unknown = meant.length === 0 && (await this.resolver.check(terminal, name, PLAIN_WORDING));
    if (unknown) throw new ApiError('no_such_symbol', unknown.message);
    return positions.filter(({ symbol }) => meant.includes(symbol));
  }

  private async winners(account: Account, terminal: RemoteTerminal, positions: Position[]): Promise<Position[]> {
    const specOf = specsOf(terminal);
    const winners: Position[] = [];
    for (const position of positions) {
      const gained = gain(position.type, position.price_open, position.price_current);
      if (gained.lte(0)) continue;
      const costs = await this.costs.distanceFor(account, terminal, position, await specOf(position.symbol));
      if (gained.gt(costs)) winners.push(position);
    }
    return winners;
  }

  private async compared(
    account: Account,
    terminal: RemoteTerminal,
    change: ProtectionChange,
    chosen: Position[],
    plans: Plans,
  ): Promise<Protected[]> {
    const specOf = specsOf(terminal);
    const firstRisks = await readFirstRisks(terminal, { action: 'modify', ...change }, chosen);
    const compared: Protected[] = [];
    for (const position of chosen) {
      const { identifier, symbol, type: side, price_open: entry } = position;
      const [plan, spec, firstRisk] = [plans.get(identifier), await specOf(symbol), firstRisks.get(identifier)];
      const pipSize = plan?.pipSize ?? (await this.resolver.pipSizeOf(account.id, spec));
      const { sl } = priceLevels({ sl: change.sl }, side, entry, { spec, pipSize });
      const risk = firstRisk ? Big(firstRisk) : riskDistance(side, entry, sl ?? position.sl);
      compared.push({ position, plan, sl, risk });
    }
    return compared;
  }

  /** A position that was only matched, and not named, does not stop the others. The delivery refuses it by itself. */
  private async withoutClashes(call: Call, change: ProtectionChange, chosen: Position[]): Promise<Position[]> {
    const clashes = await this.plans.clashes(call.subject, chosen, makerOf(call), change);
    const others = chosen.filter(({ identifier }) => !clashes.has(identifier));
    const [first] = clashes.values();
    if (!first || (others.length > 0 && !call.input.positions)) return others;
    throw new ApiError('plan_clash', `${first.message}${chosen.length > 1 ? ' No position was changed.' : ''}`);
  }

  private async requireRoom({ id }: Account, added: number): Promise<void> {
    const full = added > 0 && refuseMorePlans(positionPlanCount(await this.exitPlans.onAccount(id)), added);
    if (full) throw full;
  }
}
