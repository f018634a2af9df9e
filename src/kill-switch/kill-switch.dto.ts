import { z } from 'zod';
import type { Account } from '../accounts/account.entity.js';
import { KillSwitchView, killSwitchView } from '../accounts/accounts.dto.js';
import { deviation } from '../orders/requests/trade-fields.js';
import { SweepView, describeRemaining, leftNothing, sweepView } from '../orders/sweeps/sweep.views.js';
import type { SweepReport } from '../orders/sweeps/sweeper.js';

export const EngageKillSwitch = z.object({
  deviation,
  lock: z.boolean().optional().describe('Then only a person can lift it. It holds only if a person asks.'),
});
export type EngageKillSwitch = z.infer<typeof EngageKillSwitch>;

export const KillSwitchOutcome = SweepView.extend({
  flat: z.boolean().describe('Nothing is open, and no earlier entry can still fill.'),
  unanswered: z
    .array(z.string())
    .describe('Earlier entries that may still fill, or have yet to show. A late fill is closed.'),
  kill_switch: KillSwitchView,
}).meta({ id: 'KillSwitchOutcome' });
export type KillSwitchOutcome = z.infer<typeof KillSwitchOutcome>;

export function killSwitchOutcome(account: Account, report: SweepReport): KillSwitchOutcome {
  const unanswered = [...new Set([...report.unanswered, ...(report.remaining?.unlisted ?? [])])];
  const flat = leftNothing(report) && unanswered.length === 0;
  const doubt = leftNothing(report)
    ? 'Some entries have no answer yet, and may still fill. The field `unanswered` lists them.'
    : describeRemaining(report);
  return {
    flat,
    ...sweepView(report),
    unanswered,
    kill_switch: killSwitchView(account),
    message: flat
      ? 'The kill switch is engaged and the account is flat. Nothing can be opened until it is lifted.'
      : `The kill switch is engaged, but the account is not known to be flat. ${doubt} Fillgate keeps closing until it is.`,
  };
}

export const WorkspaceOutcome = z.array(
  z.object({ account: z.string(), name: z.string(), engaged: z.boolean(), flat: z.boolean(), message: z.string() }),
);
export type WorkspaceOutcome = z.infer<typeof WorkspaceOutcome>;
