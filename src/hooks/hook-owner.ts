import { Injectable } from '@nestjs/common';
import { LooksUpOwner, type OwnerStatus, type Wording } from '../execution/instructions/owner.js';
import { Database } from '../platform/database/database.js';
import { PLACEHOLDER_ADVICE } from './messages/problem.js';
import { Hook } from './setup/hook.entity.js';

const HOOK_WORDING: Wording = {
  owner: 'hook',
  instruction: 'alert',
  calledOff:
    'While this entry waited, its hook was paused, halted, suspended or deleted, or its target disabled or removed.',
  advice: {
    wrongUnit: 'Check its unit in the message.',
    wrongDefaultUnit: "Change the hook's units, or give the unit in the message, as in sl_price= or sl_pips=.",
    firedBeforeEntry: "Send {{timenow}}, not the bar's time.",
    bothSides: 'Say which it adds to, with `sentiment`.',
    secondLimitExit: 'Remove "cancel":false to replace it.',
    noSignalPrice: 'Add `"price":"{{close}}"` to the message, or for PineConnector `price={{close}}`.',
    placeholder: PLACEHOLDER_ADVICE,
  },
};

/** Tells execution what a hook allows now, and how to speak of hooks and alerts. */
@Injectable()
export class HookOwnerLookup {
  constructor(private readonly db: Database) {}

  @LooksUpOwner({ kind: 'hook', wording: HOOK_WORDING })
  async lookUp(id: string, account: string): Promise<OwnerStatus | undefined> {
    const hook = await this.db.repository(Hook).findOneBy({ id });
    if (!hook) return undefined;
    const { name, workspaceId, notify, status, suspension, targets } = hook;
    const isTarget = targets.some((target) => target.account === account && target.enabled);
    return { name, workspaceId, notify, mayEnter: status === 'active' && !suspension && isTarget };
  }
}
