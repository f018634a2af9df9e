import { Injectable } from '@nestjs/common';
import { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { StoredRequest } from '../orders/requests/request.entity.js';
import { Checkpoint, type Inspection, type Inspector } from '../orders/sending/checkpoint.js';
import { TerminalFailure } from '../protocol/failure.js';
import { difference } from '../trading/grid.js';
import { TradeIntent } from '../trading/intent.js';
import type { Breach, Limits, Stake, Tally } from '../trading/limits.js';
import type { Ticket } from '../trading/records.js';
import { tagOf } from '../trading/tag.js';
import { tradingDay } from './calendar.js';
import { judge, judgeOffhand, ruleNeedingSurvey, type Standing } from './judge.js';
import { Losses } from './losses.service.js';
import { MAX_FOLLOWED, Tallies } from './tallies.service.js';

/** Gathers what a judgement needs, and gives it to the sender and to dry runs alike. */
@Injectable()
export class Guard implements Inspector {
  constructor(
    private readonly accounts: AccountsService,
    private readonly tallies: Tallies,
    private readonly losses: Losses,
    checkpoint: Checkpoint,
  ) {
    checkpoint.staffWith(this);
  }

  async inspect({ id, accountId, intent }: StoredRequest): Promise<Inspection> {
    // Before anything else is read. If another entry goes out from here on, the turn has moved and this one is judged again.
    const account = await this.accounts.find(accountId);
    if (!account?.limits) return {};
    const { guardTurn: turn } = account;
    const { breach, tally, opens } = await this.assess(account, account.limits, intent);
    if (breach) return { breach };
    if (!tally || !opens) return { pass: { turn, tally: intent.kind === 'place' ? null : account.tally } };
    return {
      pass: {
        turn,
        tally: {
          ...tally,
          entries: tally.entries + Number(intent.kind === 'place'),
          unseen: [
            ...tally.unseen,
            { ...opens, request: id, tag: 'comment' in intent ? tagOf(intent.comment) : undefined },
          ],
        },
      },
    };
  }

  async preview(
    account: Account,
    intent: TradeIntent,
    closedFirst?: ReadonlyMap<Ticket, number>,
  ): Promise<Breach | undefined> {
    return account.limits ? (await this.assess(account, account.limits, intent, closedFirst)).breach : undefined;
  }

  async standing(account: Account, limits: Limits, symbol?: string): Promise<Standing> {
    const nowMs = Date.now();
    const { startMs } = tradingDay(limits, nowMs);
    const survey = await this.accounts.terminalOf(account).call('survey', { symbol });
    const count = await this.tallies.count(account, startMs, survey);
    return { ...survey, ...count, nowMs, losses: await this.losses.gauges(account, limits, survey.info) };
  }

  private async assess(
    account: Account,
    limits: Limits,
    intent: TradeIntent,
    closedFirst?: ReadonlyMap<Ticket, number>,
  ): Promise<{ breach?: Breach; tally?: Tally; opens?: Stake }> {
    const breach = judgeOffhand(limits, intent, Date.now());
    const rule = ruleNeedingSurvey(limits, intent);
    if (breach || !rule) return { breach };
    const unchecked = { breach: { rule, limit: null, value: null } };
    try {
      const standing = await this.standing(account, limits, intent.symbol);
      if (standing.tally.unseen.length >= MAX_FOLLOWED) return unchecked;
      const positions = closedFirst
        ? standing.positions
            .map((open) => ({ ...open, volume: difference(open.volume, closedFirst.get(open.identifier) ?? 0) }))
            .filter(({ volume }) => volume > 0)
        : standing.positions;
      return { ...judge(limits, intent, { ...standing, positions }), tally: standing.tally };
    } catch (error) {
      if (error instanceof TerminalFailure) return unchecked;
      throw error;
    }
  }
}
