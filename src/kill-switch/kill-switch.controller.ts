import { Controller } from '@nestjs/common';
import { READ_ACCOUNT, TRADE_ACCOUNT, type AccountCall } from '../accounts/account-call.js';
import { KillSwitchView, killSwitchView } from '../accounts/accounts.dto.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { isPerson, type Principal } from '../platform/principal.js';
import { EngageKillSwitch, KillSwitchOutcome, WorkspaceOutcome } from './kill-switch.dto.js';
import { KillSwitchService } from './kill-switch.service.js';
import { ENGAGE_KILL_SWITCH, GET_KILL_SWITCH, LIFT_KILL_SWITCH } from './kill-switch.tools.js';

/** Only a person can lock the switch. A program's `lock` is ignored rather than refused, since nothing may keep the switch from engaging. */
const lockFor = (caller: Principal, { lock }: EngageKillSwitch) => (lock && isPerson(caller) ? 'person' : undefined);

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
    return this.killSwitch.engage(caller, account, input.deviation, lockFor(caller, input));
  }

  @Endpoint({
    route: 'POST /v1/workspaces/:workspace/kill-switch',
    manual: {
      name: 'engage_all_kill_switches',
      title: 'Stop a whole workspace',
      description: "Engages every account's kill switch. Each is lifted by itself.",
    },
    access: { on: 'workspace', scope: 'trade', sparesMt5: true },
    input: EngageKillSwitch,
    output: WorkspaceOutcome,
    wayOut: true,
  })
  engageAll(@Called() { caller, subject: workspace, input }: Call<string, EngageKillSwitch>) {
    return this.killSwitch.engageAll(caller, workspace, { deviation: input.deviation, lock: lockFor(caller, input) });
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
