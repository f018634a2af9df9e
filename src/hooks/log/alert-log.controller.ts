import { Controller } from '@nestjs/common';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { READ_HOOK, type HookCall } from '../setup/hook-call.js';
import { TargetLookup } from '../setup/target-lookup.js';
import { AlertLog } from './alert-log.service.js';
import { GET_HOOK_ALERT, LIST_HOOK_ALERTS } from './alert-log.tools.js';
import { AlertFilter, AlertPage, AlertView, OneAlert } from './alerts.dto.js';

@Controller()
export class AlertLogController {
  constructor(
    private readonly log: AlertLog,
    private readonly targets: TargetLookup,
  ) {}

  @Endpoint({
    route: 'GET /v1/hooks/:hook/alerts',
    manual: LIST_HOOK_ALERTS,
    access: READ_HOOK,
    input: AlertFilter,
    output: AlertPage,
    errors: ['no_such_target'],
  })
  async list(@Called() { subject: hook, input }: HookCall<AlertFilter>) {
    const account = input.account && (await this.targets.accountOf(hook, input.account));
    return this.log.page(hook, { ...input, account });
  }

  @Endpoint({
    route: 'GET /v1/hooks/:hook/alerts/:alert',
    manual: GET_HOOK_ALERT,
    access: READ_HOOK,
    input: OneAlert,
    output: AlertView,
    errors: ['no_such_alert'],
  })
  get(@Called() { subject: hook, input }: HookCall<OneAlert>) {
    return this.log.view(hook.id, input.alert);
  }
}
