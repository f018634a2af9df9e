import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import type { FollowedPlan } from '../../execution/exit-plans/attachment.js';
import { stopKeyPrefix } from '../../execution/exit-plans/attempts.js';
import { BreakEvenCosts } from '../../execution/exit-plans/break-even-costs.js';
import type { ModifyInstruction } from '../../execution/instructions/instruction.js';
import { PlanStandings } from '../../execution/plan-standings.js';
import { setbackOf } from '../../execution/steps/setback.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { hasLevels } from '../../trading/levels.js';
import type { Position, Tick, Ticket } from '../../trading/records.js';
import type { PositionOutcome } from './manage.dto.js';
import { hasGoneThrough, positionOutcome, type Seen } from './outcomes.js';
import { specsOf } from './specs.js';
import { stopStanding } from './stop-standing.js';

const LOOK_AGAIN_MS = 100;

interface Look {
  account: Account;
  terminal: RemoteTerminal;
  delivery: Delivery;
  change: ModifyInstruction;
  specOf: ReturnType<typeof specsOf>;
  quotes: Map<string, Tick>;
}

/** Says what a change has made of each position, from what the terminal shows and never from what was meant. */
@Injectable()
export class OutcomeReader {
  constructor(
    private readonly accounts: AccountsService,
    private readonly plans: PlanStandings,
    private readonly costs: BreakEvenCosts,
    private readonly requests: RequestStore,
  ) {}

  /** A stop that a plan calls for is moved a moment after the plan is stored, so this waits for it until `untilMs`. */
  async read(
    account: Account,
    delivery: Delivery,
    change: ModifyInstruction,
    untilMs: number,
  ): Promise<PositionOutcome[]> {
    const identifiers = change.positions ?? [];
    const terminal = this.accounts.terminalOf(account);
    const look = { account, terminal, delivery, change, specOf: specsOf(terminal) };
    let seen: ReadonlyMap<Ticket, Seen> | undefined;
    try {
      while (identifiers.length > 0) {
        terminal.assertConnected();
        seen = await this.look({ ...look, quotes: new Map() });
        if (![...seen.values()].some(({ isChanging }) => isChanging) || Clock.nowMs() >= untilMs) break;
        await Clock.sleep(LOOK_AGAIN_MS);
      }
    } catch (error) {
      // The change is stored, so its caller must get an answer and not a reason to send it again.
      if (!(error instanceof TerminalFailure)) throw error;
    }
    return identifiers.map((identifier) => positionOutcome(identifier, delivery, seen));
  }

  private async look(look: Look): Promise<Map<Ticket, Seen>> {
    const open = await look.terminal.call('positions', {});
    const positions = open.filter(({ identifier }) => look.change.positions?.includes(identifier));
    const plans = await this.plans.ofPositions(look.account, positions);
    const seen = new Map<Ticket, Seen>();
    for (const position of positions)
      seen.set(position.identifier, await this.see(look, position, plans.get(position.identifier)));
    return seen;
  }

  private async see(look: Look, listed: Position, plan: FollowedPlan | undefined): Promise<Seen> {
    const { account, terminal, delivery, change, quotes } = look;
    const { identifier, symbol } = listed;
    const { set = {}, stopBefore = listed.sl } = delivery.progress.results?.[identifier] ?? {};
    // The terminal's list trails the broker's answer.
    const trails = !hasLevels(listed, set) && (set.sl === undefined || listed.sl === stopBefore);
    const rules = {
      trailing: change.trailing && plan?.rules.trailing,
      breakEven: change.breakEven && plan?.rules.breakEven,
    };
    const isAboutStop = change.sl !== undefined || Boolean(rules.trailing ?? rules.breakEven);
    const seen = { position: listed, plan, isChanging: trails };
    if (!isAboutStop || !hasGoneThrough(identifier, delivery)) return seen;
    if (trails && set.sl !== undefined) {
      const message = `The broker has taken the stop at ${set.sl}, but the terminal does not show it now.`;
      return { ...seen, standing: { stop: 'moved', message } };
    }

    const spec = await look.specOf(symbol);
    const quote = quotes.get(symbol) ?? (await terminal.call('tick', { symbol }));
    quotes.set(symbol, quote);
    const costDistance = rules.breakEven ? await this.costs.distanceFor(account, terminal, listed, spec) : 0;
    const instrument = { spec, pipSize: plan?.pipSize ?? spec.point };
    const standing = stopStanding({
      position: { ...listed, costDistance },
      stopBefore,
      stopSet: set.sl,
      rules,
      quote,
      instrument,
    });
    if (!standing.isDue) return { ...seen, standing };

    const [last] = await this.requests.lastAttempts(account.id, stopKeyPrefix(identifier), 1);
    const isRefused = last && last.createdAt >= delivery.createdAt && ['rejected', 'not_sent'].includes(last.stage);
    const why = isRefused ? ` ${setbackOf(last).message}` : '';
    const message = `${standing.message}${why} Fillgate keeps trying.`;
    return { ...seen, standing: { ...standing, message }, isChanging: !isRefused };
  }
}
