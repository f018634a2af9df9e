import { Controller } from '@nestjs/common';
import { z } from 'zod';
import * as manuals from './hooks.tools.js';
import { Confirmation } from '../../access/people/people.dto.js';
import { SignInService } from '../../access/people/sign-in.service.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { OwnedService } from '../owned/owned.service.js';
import { MANAGE_HOOK, READ_HOOK, STEER_HOOK, type HookCall } from './hook-call.js';
import { undeleted } from './hook-lock.js';
import { HookUrls } from './hook-urls.service.js';
import type { Hook } from './hook.entity.js';
import {
  DeletedHook,
  HookFilter,
  HookLeavingOpen,
  HookUpdate,
  HookUrlView,
  HookView,
  NewHook,
  Rotation,
  hookView,
} from './hooks.dto.js';
import { HooksService } from './hooks.service.js';
import { TargetLookup } from './target-lookup.js';
import { NewTarget, OneTarget, TargetUpdate } from './targets.dto.js';
import { requireTarget } from './targets.js';

@Controller()
export class HooksController {
  constructor(
    private readonly signIn: SignInService,
    private readonly hooks: HooksService,
    private readonly urls: HookUrls,
    private readonly lanes: OwnedService,
    private readonly targets: TargetLookup,
  ) {}

  @Endpoint({
    route: 'GET /v1/hooks',
    manual: manuals.LIST_HOOKS,
    access: { on: 'workspaces', scope: 'read' },
    input: HookFilter,
    output: z.array(HookView),
  })
  async list(@Called() { subject: workspaces, input }: Call<string[], HookFilter>) {
    const deleted = input.include ? await this.hooks.listDeleted(workspaces) : [];
    return [...(await this.hooks.list(workspaces)), ...deleted].map((hook) => this.view(hook));
  }

  @Endpoint({
    route: 'POST /v1/hooks',
    manual: manuals.CREATE_HOOK,
    access: { on: 'workspace', scope: 'manage', also: 'trade', only: 'unbounded', sparesMt5: true },
    input: NewHook,
    output: HookView,
    statuses: [201],
    errors: ['no_such_account', 'already_exists', 'key_reused', 'url_unavailable'],
  })
  async create(@Called() { caller, subject: workspace, input }: Call<string, NewHook>) {
    const targets = await Promise.all(input.targets.map((target) => this.targets.withAccountId(workspace, target)));
    const hook = await this.hooks.create(caller, workspace, { ...input, targets });
    return hookView(hook, this.urls.forItsMaker(caller, hook));
  }

  @Endpoint({
    route: 'GET /v1/hooks/:hook',
    manual: manuals.GET_HOOK,
    access: READ_HOOK,
    input: HookFilter,
    output: HookView,
  })
  get(@Called() { subject: hook, input }: HookCall<HookFilter>) {
    return this.view(input.include ? hook : undeleted(hook));
  }

  @Endpoint({
    route: 'PATCH /v1/hooks/:hook',
    manual: manuals.UPDATE_HOOK,
    access: STEER_HOOK,
    input: HookUpdate,
    output: HookView,
  })
  async update(@Called() { caller, subject: hook, input }: HookCall<HookUpdate>) {
    return this.view(await this.hooks.update(caller, hook, input));
  }

  @Endpoint({ route: 'DELETE /v1/hooks/:hook', manual: manuals.DELETE_HOOK, access: STEER_HOOK, output: DeletedHook })
  async delete(@Called() { caller, subject: hook }: HookCall) {
    await this.hooks.delete(caller, hook);
    return { id: hook.id, done: true, stays_open: await this.staysOpen(hook) };
  }

  @Endpoint({
    route: 'POST /v1/hooks/:hook/pause',
    manual: manuals.PAUSE_HOOK,
    access: STEER_HOOK,
    output: HookLeavingOpen,
  })
  async pause(@Called() { caller, subject: hook }: HookCall) {
    return { ...this.view(await this.hooks.pause(caller, hook)), stays_open: await this.staysOpen(hook) };
  }

  @Endpoint({
    route: 'POST /v1/hooks/:hook/resume',
    manual: manuals.RESUME_HOOK,
    access: STEER_HOOK,
    output: HookView,
  })
  async resume(@Called() { caller, subject: hook }: HookCall) {
    return this.view(await this.hooks.resume(caller, hook));
  }

  @Endpoint({
    route: 'POST /v1/hooks/:hook/rotate',
    manual: manuals.ROTATE_HOOK_URL,
    access: STEER_HOOK,
    input: Rotation,
    output: HookView,
    errors: ['person_required', 'url_unavailable'],
  })
  async rotate(@Called() { caller, subject, input }: HookCall<Rotation>) {
    const hook = await this.hooks.rotate(caller, subject, input.retry_key);
    return hookView(hook, this.urls.forItsMaker(caller, hook));
  }

  @Endpoint({
    route: 'POST /v1/hooks/:hook/keep-url',
    manual: manuals.KEEP_HOOK_URL,
    access: { ...MANAGE_HOOK, only: 'person' },
    output: HookView,
  })
  async keepUrl(@Called() { caller, subject: hook }: HookCall) {
    return this.view(await this.hooks.keepUrl(caller, hook));
  }

  @Endpoint({
    route: 'GET /v1/hooks/:hook/new-url',
    manual: manuals.GET_NEW_HOOK_URL,
    access: STEER_HOOK,
    output: HookUrlView,
    errors: ['url_unavailable'],
  })
  newUrl(@Called() { caller, subject: hook }: HookCall) {
    return this.urls.forItsMaker(caller, hook);
  }

  @Endpoint({
    route: 'POST /v1/hooks/:hook/reveal',
    manual: manuals.REVEAL_HOOK_URL,
    access: { ...MANAGE_HOOK, only: 'person' },
    input: Confirmation,
    output: HookUrlView,
    errors: ['wrong_password', 'engine_busy'],
  })
  async reveal(@Called() { caller, subject: hook, input }: HookCall<Confirmation>) {
    await this.signIn.confirm(caller, input.password);
    return this.urls.reveal(caller, hook);
  }

  @Endpoint({
    route: 'POST /v1/hooks/:hook/targets',
    manual: manuals.ADD_HOOK_TARGET,
    access: STEER_HOOK,
    input: NewTarget,
    output: HookView,
    statuses: [201],
    errors: ['no_such_account', 'already_exists'],
  })
  async addTarget(@Called() { caller, subject: hook, input }: HookCall<NewTarget>) {
    const target = await this.targets.withAccountId(hook.workspaceId, input);
    return this.view(await this.hooks.addTarget(caller, hook, target));
  }

  @Endpoint({
    route: 'PATCH /v1/hooks/:hook/targets/:account',
    manual: manuals.UPDATE_HOOK_TARGET,
    access: STEER_HOOK,
    input: TargetUpdate,
    output: HookView,
    errors: ['no_such_target', 'already_exists'],
  })
  async updateTarget(@Called() { caller, subject: hook, input }: HookCall<TargetUpdate>) {
    const { account } = requireTarget(hook.targets, await this.targets.accountOf(hook, input.account));
    return this.view(await this.hooks.updateTarget(caller, hook, { ...input, account }));
  }

  @Endpoint({
    route: 'DELETE /v1/hooks/:hook/targets/:account',
    manual: manuals.REMOVE_HOOK_TARGET,
    access: STEER_HOOK,
    input: OneTarget,
    output: HookLeavingOpen,
    errors: ['no_such_target'],
  })
  async removeTarget(@Called() { caller, subject: hook, input }: HookCall<OneTarget>) {
    const { account } = requireTarget(hook.targets, await this.targets.accountOf(hook, input.account));
    const changed = await this.hooks.removeTarget(caller, hook, account);
    return { ...this.view(changed), stays_open: await this.staysOpen(hook, account) };
  }

  private staysOpen({ id, workspaceId }: Hook, account?: string) {
    return this.lanes.staysOpen({ workspace: workspaceId, hook: id, account });
  }

  private view(hook: Hook): HookView {
    return hookView(hook, this.urls.masked(hook));
  }
}
