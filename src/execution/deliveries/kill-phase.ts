import { Injectable } from '@nestjs/common';
import { KillSwitchService } from '../../kill-switch/kill-switch.service.js';
import { ApiError } from '../../platform/errors.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { DeliveryRun } from './delivery-run.js';
import type { PhaseHandler } from './phase-handler.js';
import type { PhaseDecision } from './transitions.js';

/** Engages the switch. From then on it is the switch that keeps the account flat. */
@Injectable()
export class KillPhase implements PhaseHandler<'kill'> {
  constructor(private readonly killSwitch: KillSwitchService) {}

  async decide({ job, account }: DeliveryRun): Promise<PhaseDecision<'kill'>> {
    const finished = (note?: string, why?: Verdict): PhaseDecision<'kill'> => ({
      event: 'finished',
      why,
      changes: [{ note, progress: { acted: true } }],
    });
    if (job.dry)
      return finished('Would engage the kill switch, which closes everything on the account, whoever opened it.');
    try {
      const { kind, id } = job.owner;
      const { flat } = await this.killSwitch.engage({ kind, id }, account, job.settings.slippage);
      return finished(`Engaged the kill switch. ${flat ? 'The account is flat.' : 'It keeps closing what is left.'}`);
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 'account_not_connected') throw error;
      return finished(undefined, verdict('account_not_connected', error.message));
    }
  }
}
