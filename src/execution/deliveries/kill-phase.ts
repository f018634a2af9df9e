import { Injectable } from '@nestjs/common';
import { KillSwitchService } from '../../kill-switch/kill-switch.service.js';
import { ApiError } from '../../platform/errors.js';
import { verdict } from '../planning/reasons.js';
import type { Part } from './phase-handler.js';
import type { Turn } from './delivery-run.js';

/** Engages the switch. From then on it is the switch that keeps the account flat. */
@Injectable()
export class KillPart implements Part {
  constructor(private readonly killSwitch: KillSwitchService) {}

  absorb(): void {
    throw new Error('A kill switch alert has no steps of its own.');
  }

  async advance(turn: Turn): Promise<Turn> {
    const { job, account, progress } = turn;
    progress.acted = true;
    if (job.dry) {
      turn.note('Would engage the kill switch, which closes everything on the account, whoever opened it.');
      return turn.finish();
    }
    try {
      const { flat } = await this.killSwitch.engage({ kind: 'hook', id: job.hook }, account, job.settings.slippage);
      turn.note(`Engaged the kill switch. ${flat ? 'The account is flat.' : 'It keeps closing what is left.'}`);
      return turn.finish();
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 'account_not_connected') throw error;
      return turn.finish(verdict('account_not_connected', error.message));
    }
  }
}
