import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { MANAGE_COPIER, READ_COPIER, WIDEN_COPIER, type CopierCall } from './copier-call.js';
import { CopierEndings } from './copier-endings.js';
import { CopierLookup } from './copier-lookup.js';
import { CopierStore, type CopierWithFollowers } from './copier-store.js';
import { CopierView, copierView, DeletedCopier } from './copier.views.js';
import {
  CopierEnding,
  CopierUpdate,
  FollowerEnding,
  FollowerFields,
  NewCopier,
  NewFollower,
  OneFollower,
} from './copiers.dto.js';
import { CopiersService } from './copiers.service.js';
import * as manuals from './copiers.tools.js';

const PAIRING_ERRORS = ['no_such_account', 'already_exists', 'copy_cycle', 'cannot_trade', 'too_many'] as const;

@Controller()
export class CopiersController {
  constructor(
    private readonly copiers: CopiersService,
    private readonly endings: CopierEndings,
    private readonly lookup: CopierLookup,
    private readonly store: CopierStore,
  ) {}

  @Endpoint({
    route: 'GET /v1/copiers',
    manual: manuals.LIST_COPIERS,
    access: { on: 'workspaces', scope: 'read' },
    output: z.array(CopierView),
  })
  async list(@Called() { subject: workspaces }: Call<string[]>) {
    return this.lookup.views(await this.store.inWorkspaces(workspaces));
  }

  @Endpoint({
    route: 'POST /v1/copiers',
    manual: manuals.CREATE_COPIER,
    access: { ...WIDEN_COPIER, on: 'workspace', sparesMt5: true },
    input: NewCopier,
    output: CopierView,
    statuses: [201],
    errors: PAIRING_ERRORS,
  })
  async create(@Called() { caller, subject: workspace, input }: Call<string, NewCopier>) {
    return this.view(await this.copiers.create(caller, workspace, input));
  }

  @Endpoint({ route: 'GET /v1/copiers/:copier', manual: manuals.GET_COPIER, access: READ_COPIER, output: CopierView })
  get(@Called() { subject: copier }: CopierCall) {
    return this.view(copier);
  }

  @Endpoint({
    route: 'PATCH /v1/copiers/:copier',
    manual: manuals.UPDATE_COPIER,
    access: MANAGE_COPIER,
    input: CopierUpdate,
    output: CopierView,
    errors: ['already_exists', 'unbounded_required', 'wrong_status'],
  })
  async update(@Called() { caller, subject: copier, input }: CopierCall<CopierUpdate>) {
    return this.view(await this.copiers.update(caller, copier, input));
  }

  @Endpoint({
    route: 'DELETE /v1/copiers/:copier',
    manual: manuals.DELETE_COPIER,
    access: MANAGE_COPIER,
    input: CopierEnding,
    output: DeletedCopier,
    errors: ['unbounded_required'],
    wayOut: true,
  })
  async delete(@Called() { caller, subject: copier, input }: CopierCall<CopierEnding>) {
    const remains = await this.endings.delete(caller, copier, input.copies);
    return { id: copier.id, status: remains ? ('ending' as const) : ('deleted' as const) };
  }

  @Endpoint({
    route: 'POST /v1/copiers/:copier/pause',
    manual: manuals.PAUSE_COPIER,
    access: { on: 'copier', scope: 'trade' },
    output: CopierView,
    errors: ['wrong_status'],
  })
  async pause(@Called() { caller, subject: copier }: CopierCall) {
    return this.view(await this.copiers.pause(caller, copier));
  }

  @Endpoint({
    route: 'POST /v1/copiers/:copier/resume',
    manual: manuals.RESUME_COPIER,
    access: WIDEN_COPIER,
    output: CopierView,
    errors: ['person_required', 'wrong_status'],
  })
  async resume(@Called() { caller, subject: copier }: CopierCall) {
    return this.view(await this.copiers.resume(caller, copier));
  }

  @Endpoint({
    route: 'POST /v1/copiers/:copier/followers',
    manual: manuals.ADD_FOLLOWER,
    access: WIDEN_COPIER,
    input: NewFollower,
    output: CopierView,
    statuses: [201],
    errors: [...PAIRING_ERRORS, 'wrong_status'],
  })
  async addFollower(@Called() { caller, subject: copier, input }: CopierCall<NewFollower>) {
    return this.view(await this.copiers.addFollower(caller, copier, input));
  }

  @Endpoint({
    route: 'PATCH /v1/copiers/:copier/followers/:account',
    manual: manuals.UPDATE_FOLLOWER,
    access: MANAGE_COPIER,
    input: FollowerFields,
    output: CopierView,
    errors: ['no_such_follower', 'unbounded_required', 'wrong_status'],
  })
  async updateFollower(@Called() { caller, subject: copier, input }: CopierCall<FollowerFields>) {
    const { accountId } = await this.lookup.follower(copier, input.account);
    return this.view(await this.copiers.updateFollower(caller, copier, { ...input, account: accountId }));
  }

  @Endpoint({
    route: 'DELETE /v1/copiers/:copier/followers/:account',
    manual: manuals.REMOVE_FOLLOWER,
    access: MANAGE_COPIER,
    input: FollowerEnding,
    output: CopierView,
    errors: ['no_such_follower', 'unbounded_required'],
    wayOut: true,
  })
  async removeFollower(@Called() { caller, subject: copier, input }: CopierCall<FollowerEnding>) {
    const { accountId } = await this.lookup.follower(copier, input.account);
    return this.view(await this.endings.removeFollower(caller, copier, accountId, input.copies));
  }

  @Endpoint({
    route: 'POST /v1/copiers/:copier/followers/:account/confirm',
    manual: manuals.CONFIRM_FOLLOWER,
    access: { ...WIDEN_COPIER, only: 'person' },
    input: OneFollower,
    output: CopierView,
    errors: ['no_such_follower', 'wrong_status'],
  })
  async confirmFollower(@Called() { caller, subject: copier, input }: CopierCall<OneFollower>) {
    const { accountId } = await this.lookup.follower(copier, input.account);
    return this.view(await this.copiers.confirmFollower(caller, copier, accountId));
  }

  private async view(copier: CopierWithFollowers): Promise<CopierView> {
    return copierView(copier, await this.lookup.members([copier]));
  }
}
