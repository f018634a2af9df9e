import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { Endpoints } from '../platform/api/endpoints.js';
import { holds } from '../platform/principal.js';
import {
  BudgetFields,
  IdentityView,
  KeyBudget,
  KeyView,
  MemberRole,
  MemberView,
  NamedKey,
  NamedMember,
  NewKey,
  NewKeyView,
  NewWorkspace,
  WorkspaceView,
  keyView,
} from './access.dto.js';
import { GET_AGENT_IDENTITY, LIST_WORKSPACES } from './access.tools.js';
import { ApiKeysService } from './api-keys.service.js';
import { OPERATOR, PERSON_IN_WORKSPACE } from './roles.js';
import { WorkspacesService } from './workspaces.service.js';

const PERSON_IN_WORKSPACES = { ...PERSON_IN_WORKSPACE, on: 'workspaces' } as const;

@Controller()
export class AccessController {
  constructor(
    private readonly workspaces: WorkspacesService,
    private readonly keys: ApiKeysService,
    private readonly endpoints: Endpoints,
  ) {}

  @Endpoint({ route: 'GET /v1/identity', manual: GET_AGENT_IDENTITY, access: 'any_credential', output: IdentityView })
  async identity(@Called() { caller }: Call) {
    const { ordinary, admin } = this.endpoints.scopes();
    const scopes = caller.kind === 'operator_key' ? [...ordinary, ...admin] : ordinary;
    return {
      authKind: caller.kind,
      credential: caller.id,
      scopes: Object.fromEntries(scopes.map((scope) => [scope, holds(caller, scope)])),
      toolsets: caller.toolsets ?? null,
      agentWallet: caller.wallet?.address ?? null,
      agentWalletNetwork: caller.wallet?.network ?? null,
      workspaces: await this.workspaces.of(caller),
    };
  }

  @Endpoint({
    route: 'GET /v1/workspaces',
    manual: LIST_WORKSPACES,
    access: 'any_credential',
    output: z.array(WorkspaceView),
  })
  listWorkspaces(@Called() { caller }: Call) {
    return this.workspaces.of(caller);
  }

  @Endpoint({
    route: 'POST /v1/workspaces',
    manual: {
      name: 'create_workspace',
      title: 'Make a workspace',
      description: 'No other can see its accounts or keys.',
    },
    access: OPERATOR,
    input: NewWorkspace,
    output: WorkspaceView.pick({ id: true, name: true }),
    statuses: [201],
  })
  async createWorkspace(@Called() { caller, input }: Call<undefined, NewWorkspace>) {
    const { id, name } = await this.workspaces.create(caller, input);
    return { id, name };
  }

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/members',
    manual: { name: 'list_members', title: 'List members', description: "A workspace's people and their roles." },
    access: PERSON_IN_WORKSPACE,
    output: z.array(MemberView),
  })
  listMembers(@Called() { subject: workspace }: Call<string>) {
    return this.workspaces.members(workspace);
  }

  @Endpoint({
    route: 'PUT /v1/workspaces/:workspace/members/:email',
    manual: {
      name: 'set_member',
      title: "Change a member's role",
      description:
        'Owners and admins can read, trade and manage; members can only read. It holds for their keys too. ' +
        'Only the command line adds a person without an invitation.',
    },
    access: PERSON_IN_WORKSPACE,
    input: MemberRole,
    output: MemberView,
    errors: ['no_such_user', 'last_owner', 'owner_required'],
  })
  setMember(@Called() { caller, subject: workspace, input }: Call<string, MemberRole>) {
    return this.workspaces.setMember(caller, workspace, input.email, input.role);
  }

  @Endpoint({
    route: 'DELETE /v1/workspaces/:workspace/members/:email',
    manual: { name: 'remove_member', title: 'Remove a member', description: 'Their keys there are revoked.' },
    access: PERSON_IN_WORKSPACE,
    input: NamedMember,
    output: MemberView,
    errors: ['no_such_user', 'last_owner', 'owner_required'],
  })
  removeMember(@Called() { caller, subject: workspace, input }: Call<string, NamedMember>) {
    return this.workspaces.removeMember(caller, workspace, input.email);
  }

  @Endpoint({
    route: 'GET /v1/keys',
    manual: { name: 'list_keys', title: 'List API keys', description: 'The newest first, without their secrets.' },
    access: PERSON_IN_WORKSPACES,
    output: z.array(KeyView),
  })
  async listKeys(@Called() { subject: workspaces }: Call<string[]>) {
    return (await this.workspaces.withHolders(await this.keys.list(workspaces))).map(keyView);
  }

  @Endpoint({
    route: 'POST /v1/keys',
    manual: { name: 'create_key', title: 'Create an API key', description: 'Only this answer shows the key.' },
    access: PERSON_IN_WORKSPACE,
    input: NewKey,
    output: NewKeyView,
    statuses: [201],
    errors: ['no_such_user'],
  })
  async createKey(@Called() { caller, subject: workspace, input }: Call<string, NewKey>): Promise<NewKeyView> {
    const { key, secret } = await this.keys.create(caller, workspace, input);
    return { ...keyView(await this.workspaces.withHolder(key)), key: secret };
  }

  @Endpoint({
    route: 'PUT /v1/keys/:key/budget',
    manual: { name: 'set_key_budget', title: "Set an API key's budget", description: 'What is left out is unlimited.' },
    access: PERSON_IN_WORKSPACES,
    input: KeyBudget,
    output: KeyView,
    errors: ['no_such_key'],
  })
  async setBudget(@Called() { caller, subject: workspaces, input }: Call<string[], KeyBudget>) {
    const key = await this.keys.setBudget(caller, workspaces, input.key, BudgetFields.strip().parse(input));
    return keyView(await this.workspaces.withHolder(key));
  }

  @Endpoint({
    route: 'DELETE /v1/keys/:key',
    manual: { name: 'revoke_key', title: 'Revoke an API key', description: 'It is refused from the next call on.' },
    access: PERSON_IN_WORKSPACES,
    input: NamedKey,
    output: KeyView,
    errors: ['no_such_key'],
  })
  async revokeKey(@Called() { caller, subject: workspaces, input }: Call<string[], NamedKey>) {
    return keyView(await this.workspaces.withHolder(await this.keys.revoke(caller, workspaces, input.key)));
  }
}
