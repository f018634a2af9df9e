import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { anyKeyView, NamedKey } from '../access/access.dto.js';
import { SignInService } from '../access/people/sign-in.service.js';
import { OPERATOR } from '../access/roles.js';
import { WorkspacesService } from '../access/workspaces.service.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { ApiError } from '../platform/errors.js';
import { NewOperatorKey, OperatorKeyView } from './admin.dto.js';
import { OperatorKeysService } from '../access/operator-keys.service.js';

@Controller()
export class OperatorKeysController {
  constructor(
    private readonly keys: OperatorKeysService,
    private readonly signIn: SignInService,
    private readonly workspaces: WorkspacesService,
  ) {}

  @Endpoint({
    route: 'GET /v1/operator-keys',
    manual: {
      name: 'list_operator_keys',
      title: 'List operator keys',
      description: "Every operator's, without their secrets.",
    },
    access: OPERATOR,
    output: z.array(OperatorKeyView),
  })
  async list() {
    return (await this.workspaces.withHolders(await this.keys.list())).map(anyKeyView);
  }

  @Endpoint({
    route: 'POST /v1/operator-keys',
    manual: {
      name: 'create_operator_key',
      title: 'Create an operator key',
      description: 'Only an operator who is signed in can. Only this answer shows the key.',
    },
    access: OPERATOR,
    input: NewOperatorKey,
    output: OperatorKeyView.extend({ key: z.string() }),
    statuses: [201],
    errors: ['wrong_password', 'engine_busy', 'person_required'],
  })
  async create(@Called() { caller, input }: Call<undefined, NewOperatorKey>) {
    if (caller.kind !== 'person') throw new ApiError('person_required', 'Operator keys are made in the dashboard.');
    await this.signIn.confirm(caller, input.password);
    const { key, secret } = await this.keys.create(caller, input);
    return { ...anyKeyView(await this.workspaces.withHolder(key)), key: secret };
  }

  @Endpoint({
    route: 'DELETE /v1/operator-keys/:key',
    manual: {
      name: 'revoke_operator_key',
      title: 'Revoke an operator key',
      description: 'It is refused from the next call on.',
    },
    access: OPERATOR,
    input: z.object({ key: NamedKey.shape.key.max(32).describe("The key's id, opk_...") }),
    output: OperatorKeyView,
    errors: ['no_such_key'],
  })
  async revoke(@Called() { caller, input }: Call<undefined, NamedKey>) {
    return anyKeyView(await this.workspaces.withHolder(await this.keys.revoke(caller, input.key)));
  }
}
