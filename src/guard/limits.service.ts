import { Injectable } from '@nestjs/common';
import { lockAccount } from '../accounts/account-lock.js';
import { Account } from '../accounts/account.entity.js';
import { killSwitchView } from '../accounts/accounts.dto.js';
import { AuditService } from '../audit/audit.service.js';
import { Budgets } from '../orders/sending/budgets.js';
import { ApiError } from '../platform/errors.js';
import { grantOn, isPerson, type Principal } from '../platform/principal.js';
import { difference, sum } from '../trading/grid.js';
import { hasLossLimit, type Limits, type Rule } from '../trading/limits.js';
import { closedBy, tradingDay } from './calendar.js';
import { Guard } from './guard.service.js';
import { stakesIn } from './judge.js';
import { RiskStatus } from './limits.dto.js';
import { loosened } from './loosening.js';
import { lotsBySymbol, positionCount, totalRisk } from './stakes.js';

@Injectable()
export class LimitsService {
  constructor(
    private readonly audit: AuditService,
    private readonly guard: Guard,
    private readonly budgets: Budgets,
  ) {}

  /** Replaces them all. */
  async set(caller: Principal, { id, workspaceId }: Account, limits: Limits): Promise<Limits> {
    const change = { action: 'account.limits', workspace: workspaceId, subject: id, details: limits };
    await this.audit.commit(caller, change, async (manager) => {
      const held = await lockAccount(manager, id);
      const looser = isPerson(caller) ? [] : loosened(held.limits ?? {}, limits, Date.now());
      if (looser.length > 0) {
        const message = `Only a person may relax or remove ${looser.join(', ')}. To add or tighten a limit, send the others along as get_risk_status shows them.`;
        throw new ApiError('person_required', message, { fields: { rules: looser } });
      }
      const any = Object.values(limits).some((value) => value !== undefined);
      // What losses are measured from outlasts a change, or setting a limit again would forgive them.
      const book = hasLossLimit(limits) ? held.lossBook : null;
      await manager.update(
        Account,
        { id },
        {
          ...{ limits: any ? limits : null, guarded: any, guardTurn: held.guardTurn + 1, tally: null },
          lossBook: book && { ...book, drawdown: limits.max_drawdown && book.drawdown },
        },
      );
    });
    return limits;
  }

  async status(caller: Principal, account: Account): Promise<RiskStatus> {
    const limits = account.limits ?? {};
    const budget = grantOn(caller, account)?.budget ?? null;
    const standing = await this.guard.standing(account, limits);
    const { info, tally, nowMs } = standing;
    const stakes = stakesIn(standing);
    const netting = info.margin_mode !== 'hedging';
    const lots = lotsBySymbol(stakes, netting);
    const counts: [Rule, number | undefined, number][] = [
      ['max_total_lots', limits.max_total_lots, sum([...lots.values()])],
      ['max_open_positions', limits.max_open_positions, positionCount(stakes, netting)],
      ['max_entries_per_day', limits.max_entries_per_day, tally.entries],
      [
        'budget.max_entries_per_day',
        budget?.max_entries_per_day,
        budget ? await this.budgets.entriesToday(caller, account) : 0,
      ],
    ];
    const gauges = counts.flatMap(([rule, limit, used]) =>
      limit ? [[rule, { limit, used, left: Math.max(0, difference(limit, used)) }] as const] : [],
    );
    return {
      ...{ limits, budget, currency: info.currency },
      gauges: { ...standing.losses, ...Object.fromEntries(gauges) },
      open_risk: totalRisk(stakes),
      lots_by_symbol: [...lots].map(([symbol, open]) => ({ symbol, lots: open })),
      day_ends_at: new Date(tradingDay(limits, nowMs).endMs).toISOString(),
      closed_by: closedBy(limits, nowMs)?.rule ?? null,
      kill_switch: killSwitchView(account),
    };
  }
}
