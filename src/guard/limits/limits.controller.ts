import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { MANAGE_ACCOUNT, READ_ACCOUNT, TERMINAL_ERRORS, type AccountCall } from '../../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { LIST_PRESETS, SET_LIMITS } from '../guard.tools.js';
import { FurtherAccounts } from './further-accounts.js';
import { LimitsView } from './limits.dto.js';
import { LimitsService, type LimitChange } from './limits.service.js';
import { BriefPreset, briefPreset, LimitPreset, PresetQuery, presetViews } from './presets/presets.dto.js';
import { PRESETS } from './presets/programmes.js';
import { LimitsAnswer, LimitsPatch, LimitsPut } from './setting.dto.js';
import { changedLimits, replacedLimits } from './wanted-limits.js';

const CHANGE_LIMITS = {
  name: 'change_account_limits',
  title: "Change some of an account's limits",
  description:
    'Each limit that it names is replaced whole, and null removes one. The others stay as they are. A `preset` takes ' +
    'the place of the last one, and a `phase` alone changes only the rules that differ by phase.',
};

@Controller()
export class LimitsController {
  constructor(
    private readonly limits: LimitsService,
    private readonly further: FurtherAccounts,
  ) {}

  @Endpoint({
    route: 'GET /v1/limit-presets',
    manual: LIST_PRESETS,
    access: 'any_credential',
    input: PresetQuery,
    output: z.union([z.array(LimitPreset), z.array(BriefPreset)]),
  })
  listPresets(@Called() { input }: Call<undefined, PresetQuery>) {
    return input.brief && !input.preset ? PRESETS.map(briefPreset) : presetViews(input.preset);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/limits',
    manual: { name: 'get_account_limits', title: "An account's limits", description: 'It needs no terminal.' },
    access: READ_ACCOUNT,
    output: LimitsView,
  })
  getLimits(@Called() { subject: account }: AccountCall) {
    return account.limits ?? {};
  }

  @Endpoint({
    route: 'PUT /v1/accounts/:account/limits',
    manual: SET_LIMITS,
    access: MANAGE_ACCOUNT,
    input: LimitsPut,
    output: LimitsAnswer,
    errors: ['person_required', ...TERMINAL_ERRORS],
  })
  setLimits(@Called() call: AccountCall<LimitsPut>) {
    const limits = replacedLimits(call.input);
    return this.answer(SET_LIMITS.name, call, () => limits);
  }

  @Endpoint({
    route: 'PATCH /v1/accounts/:account/limits',
    manual: CHANGE_LIMITS,
    access: MANAGE_ACCOUNT,
    input: LimitsPatch,
    output: LimitsAnswer,
    errors: ['limits_changed', 'person_required', ...TERMINAL_ERRORS],
  })
  changeLimits(@Called() call: AccountCall<LimitsPatch>) {
    return this.answer(CHANGE_LIMITS.name, call, (before) => changedLimits(before, call.input));
  }

  private async answer(endpoint: string, call: AccountCall<LimitsPut>, change: LimitChange): Promise<LimitsAnswer> {
    const { caller, subject: first, input } = call;
    const accounts = [first, ...(await this.further.of(caller, first, input.also_accounts ?? [], endpoint))];
    if (input.test) return { test: true, accounts: await this.limits.test(caller, accounts, change) };
    const outcomes = await this.limits.set(caller, accounts, change);
    const [only] = outcomes;
    if (input.also_accounts || !only) return { accounts: outcomes };
    return only.warnings.length > 0 ? { ...only.limits, warnings: only.warnings } : only.limits;
  }
}
