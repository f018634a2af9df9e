import { Controller } from '@nestjs/common';
import { READ_ACCOUNT, TRADE_ACCOUNT, type AccountCall } from '../accounts/account-call.js';
import { KillSwitchView, killSwitchView } from '../accounts/accounts.dto.js';
import { Called, Endpoint } from '../platform/api/endpoint.js';
import { isPerson } from '../platform/principal.js';
import { EngageKillSwitch, KillSwitchOutcome } from './kill-switch.dto.js';
import { KillSwitchService } from './kill-switch.service.js';
import { ENGAGE_KILL_SWITCH, GET_KILL_SWITCH, LIFT_KILL_SWITCH } from './kill-switch.tools.js';

@Controller()
export class KillSwitchController {
  constructor(private readonly killSwitch: KillSwitchService) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/kill-switch',
    operationId: 'kill_switch',
    manual: GET_KILL_SWITCH,
    access: READ_ACCOUNT,
    output: KillSwitchView,
  })
  get(@Called() { subject: account }: AccountCall) {
    return killSwitchView(account);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/kill-switch',
    manual: ENGAGE_KILL_SWITCH,
    access: TRADE_ACCOUNT,
    input: EngageKillSwitch,
    output: KillSwitchOutcome,
    errors: ['account_not_connected'],
    wayOut: true,
  })
  engage(@Called() { caller, subject: account, input }: AccountCall<EngageKillSwitch>) {
    // Another caller's wish for a lock is passed over, since nothing may keep the switch from engaging.
    return this.killSwitch.engage(
      caller,
      account,
      input.deviation,
      input.lock && isPerson(caller) ? 'person' : undefined,
    );
  }

  @Endpoint({
    route: 'DELETE /v1/accounts/:account/kill-switch',
    manual: LIFT_KILL_SWITCH,
    access: TRADE_ACCOUNT,
    output: KillSwitchView,
    errors: ['person_required'],
  })
  async lift(@Called() { caller, subject: account }: AccountCall) {
    return killSwitchView(await this.killSwitch.lift(caller, account));
  }
}
