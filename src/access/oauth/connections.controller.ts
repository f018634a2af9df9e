import { Controller, Req } from '@nestjs/common';
import type { Request } from 'express';
import { z } from 'zod';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { BudgetFields } from '../access.dto.js';
import { PERSON_IN_WORKSPACE } from '../roles.js';
import {
  ConnectionBudget,
  ConnectionView,
  ConsentView,
  ConsentDecision,
  NamedConnection,
  NamedConsent,
} from './connections.dto.js';
import { ConnectionsService } from './connections.service.js';
import { ConsentsService } from './consents.service.js';

/** A member, who can only read, can still connect an app to read and disconnect it. */
const ANY_ROLE = { ...PERSON_IN_WORKSPACE, scope: 'read' } as const;

@Controller()
export class ConnectionsController {
  constructor(
    private readonly consents: ConsentsService,
    private readonly connections: ConnectionsService,
  ) {}

  @Endpoint({
    route: 'GET /v1/consents/:consent',
    manual: { name: 'get_consent', title: 'What an app asks for', description: 'Only in the browser where it began.' },
    access: 'signed_in',
    input: NamedConsent,
    output: ConsentView,
    errors: ['no_such_link'],
  })
  describe(@Called() { input }: Call<undefined, NamedConsent>, @Req() request: Request) {
    return this.consents.describe(request, input.consent);
  }

  @Endpoint({
    route: 'POST /v1/consents/:consent',
    manual: {
      name: 'give_consent',
      title: 'Allow or decline an app',
      description: 'The browser then goes to `redirect`.',
    },
    access: 'signed_in',
    input: ConsentDecision,
    output: z.object({ redirect: z.string() }),
    errors: ['no_such_link'],
  })
  async decide(@Called() { caller, input }: Call<undefined, ConsentDecision>, @Req() request: Request) {
    return { redirect: await this.consents.decide(request, caller, input) };
  }

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/connections',
    manual: { name: 'list_connections', title: 'List connected apps', description: 'A member sees only their own.' },
    access: ANY_ROLE,
    output: z.array(ConnectionView),
  })
  list(@Called() { caller, subject: workspace }: Call<string>) {
    return this.connections.list(caller, workspace);
  }

  @Endpoint({
    route: 'PUT /v1/workspaces/:workspace/connections/:connection/budget',
    manual: {
      name: 'set_connection_budget',
      title: "Set an app's budget",
      description: 'What is left out is unlimited.',
    },
    access: PERSON_IN_WORKSPACE,
    input: ConnectionBudget,
    output: ConnectionView,
    errors: ['no_such_connection'],
  })
  setBudget(@Called() { caller, subject: workspace, input }: Call<string, ConnectionBudget>) {
    return this.connections.setBudget(caller, workspace, input.connection, BudgetFields.strip().parse(input));
  }

  @Endpoint({
    route: 'DELETE /v1/workspaces/:workspace/connections/:connection',
    manual: {
      name: 'revoke_connection',
      title: 'Disconnect an app',
      description: 'Your own from all workspaces; that of another from this one.',
    },
    access: ANY_ROLE,
    input: NamedConnection,
    output: ConnectionView,
    errors: ['no_such_connection'],
  })
  revoke(@Called() { caller, subject: workspace, input }: Call<string, NamedConnection>) {
    return this.connections.revoke(caller, workspace, input.connection);
  }
}
