import { Controller } from '@nestjs/common';
import { READ_ACCOUNT, TERMINAL_ERRORS, TRADE_ACCOUNT, type AccountCall } from '../accounts/account-call.js';
import { Answer } from '../platform/api/answer.js';
import { Called, Endpoint } from '../platform/api/endpoint.js';
import { toPage } from '../platform/api/fields.js';
import { NewTrigger, OneTrigger, TriggerPage, TriggerQuery, TriggerView, triggerView } from './triggers.dto.js';
import { TriggersService } from './triggers.service.js';
import { CANCEL_TRIGGER, CREATE_TRIGGER, LIST_TRIGGERS } from './triggers.tools.js';

@Controller()
export class TriggersController {
  constructor(private readonly triggers: TriggersService) {}

  @Endpoint({
    route: 'POST /v1/accounts/:account/triggers',
    manual: CREATE_TRIGGER,
    access: TRADE_ACCOUNT,
    input: NewTrigger,
    output: TriggerView,
    statuses: [201, 200],
    errors: [...TERMINAL_ERRORS, 'no_price', 'key_reused', 'too_many', 'group_fired', 'kill_switch_engaged'],
  })
  async create(@Called() { caller, subject: account, input }: AccountCall<NewTrigger>) {
    const { trigger, replayed } = await this.triggers.create(caller, account, input);
    return new Answer(replayed ? 200 : 201, { ...triggerView(trigger), ...(replayed && { replayed }) });
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/triggers',
    manual: LIST_TRIGGERS,
    access: READ_ACCOUNT,
    input: TriggerQuery,
    output: TriggerPage,
  })
  async list(@Called() { subject: account, input }: AccountCall<TriggerQuery>) {
    return toPage(await this.triggers.list(account, input), input.limit, triggerView);
  }

  @Endpoint({
    route: 'DELETE /v1/accounts/:account/triggers/:trigger',
    manual: CANCEL_TRIGGER,
    access: TRADE_ACCOUNT,
    input: OneTrigger,
    output: TriggerView,
    errors: ['no_such_trigger', 'wrong_status', 'unbounded_required'],
  })
  async cancel(@Called() { caller, subject: account, input }: AccountCall<OneTrigger>) {
    return triggerView(await this.triggers.cancel(caller, account, input.trigger));
  }
}
