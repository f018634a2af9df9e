import { Controller } from '@nestjs/common';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { AlertView } from '../log/alerts.dto.js';
import { MANAGE_HOOK, TRADE_HOOK, type HookCall } from '../setup/hook-call.js';
import { TargetLookup } from '../setup/target-lookup.js';
import { Resend, ResentAlert, TestAlert } from './by-hand.dto.js';
import { RESEND_ALERT, TEST_HOOK } from './by-hand.tools.js';
import { DryRuns } from './dry-runs.service.js';
import { Resends } from './resends.service.js';

/** Alerts that a caller makes, rather than a hook's URL. */
@Controller()
export class ByHandController {
  constructor(
    private readonly dryRuns: DryRuns,
    private readonly resends: Resends,
    private readonly targets: TargetLookup,
  ) {}

  @Endpoint({
    route: 'POST /v1/hooks/:hook/test',
    manual: TEST_HOOK,
    access: MANAGE_HOOK,
    input: TestAlert,
    output: AlertView,
  })
  test(@Called() { subject: hook, input: { message } }: HookCall<TestAlert>) {
    return this.dryRuns.run(hook.id, typeof message === 'string' ? message : JSON.stringify(message));
  }

  @Endpoint({
    route: 'POST /v1/hooks/:hook/alerts/:alert/resend',
    manual: RESEND_ALERT,
    access: { ...TRADE_HOOK, only: 'unbounded' },
    input: Resend,
    output: ResentAlert,
    statuses: [202],
    errors: ['no_such_alert', 'no_such_target', 'not_resendable', 'key_reused'],
  })
  async resend(@Called() { caller, subject: hook, input }: HookCall<Resend>) {
    const accounts = await Promise.all(input.accounts.map((named) => this.targets.accountOf(hook, named)));
    return this.resends.resend(caller, hook.id, { ...input, accounts });
  }
}
