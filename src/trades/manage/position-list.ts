import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { PlanStandings } from '../../execution/plan-standings.js';
import type { TradeListFilter } from '../../market/market.dto.js';
import { MarketService } from '../../market/market.service.js';
import { Answer } from '../../platform/api/answer.js';
import { planView } from './planned-position.view.js';

/** The terminal's open positions, each with its plan. */
@Injectable()
export class PositionList {
  constructor(
    private readonly market: MarketService,
    private readonly plans: PlanStandings,
  ) {}

  async of(account: Account, filter: TradeListFilter) {
    const { status, body, notes } = await this.market.positions(account, filter);
    const listed = body.map((view) => ({ ...view, identifier: String(view.identifier) }));
    const plans = await this.plans.ofPositions(account, listed);
    const views = body.map((view) => {
      const plan = plans.get(String(view.identifier));
      return { ...view, ...(plan && { plan: planView(plan) }) };
    });
    return new Answer(status, views, notes);
  }
}
