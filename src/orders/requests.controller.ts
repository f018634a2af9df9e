import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { MANAGE_ACCOUNT, READ_ACCOUNT, READ_ACCOUNTS, type AccountCall } from '../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf, toPage } from '../platform/api/fields.js';
import { grantOn } from '../platform/principal.js';
import { CredentialRequests, HandSettlement, NamedRequest, RequestFilter } from './orders.dto.js';
import { GET_REQUEST, LIST_REQUESTS } from './orders.tools.js';
import { RequestsService } from './requests.service.js';
import { RequestReports } from './requests/request-reports.js';
import { AccountRequestView, accountRequestView, RequestView, requestView } from './requests/request.views.js';

@Controller()
export class RequestsController {
  constructor(
    private readonly reports: RequestReports,
    private readonly requests: RequestsService,
  ) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/requests',
    manual: LIST_REQUESTS,
    access: READ_ACCOUNT,
    input: RequestFilter,
    output: pageOf(RequestView),
  })
  async list(@Called() { subject: account, input }: AccountCall<RequestFilter>) {
    return toPage(await this.reports.ofAccount(account.id, input, input.limit + 1), input.limit, requestView);
  }

  @Endpoint({
    route: 'GET /v1/requests/unresolved',
    manual: {
      name: 'list_unresolved_requests',
      title: 'List unresolved requests',
      description: 'Of every account, the oldest first: pending, unknown, or a market order that is yet to fill.',
    },
    access: READ_ACCOUNTS,
    output: z.array(AccountRequestView),
  })
  async unresolved(@Called() { caller, subject: workspaces }: Call<string[]>) {
    const requests = await this.reports.unresolved(workspaces);
    return requests
      .filter(({ accountId: id, workspaceId }) => grantOn(caller, { id, workspaceId }))
      .map(accountRequestView);
  }

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/credentials/:credential/requests',
    manual: { name: 'list_credential_requests', title: "A key's or an app's trades", description: 'The newest first.' },
    access: { on: 'workspace', scope: 'read' },
    input: CredentialRequests,
    output: pageOf(AccountRequestView),
  })
  async ofCredential(@Called() { subject: workspace, input }: Call<string, CredentialRequests>) {
    return toPage(await this.reports.ofCredential(workspace, input, input.limit + 1), input.limit, accountRequestView);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/requests/:request',
    operationId: 'request',
    manual: GET_REQUEST,
    access: READ_ACCOUNT,
    input: NamedRequest,
    output: RequestView,
    errors: ['no_such_request'],
  })
  async get(@Called() { subject: account, input }: AccountCall<NamedRequest>) {
    return requestView(await this.requests.get(account, input.request));
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/requests/:request/settle',
    manual: {
      name: 'settle_request',
      title: 'Settle a request by hand',
      description: 'Records what a person found at the broker about a request whose outcome is unclear.',
    },
    access: { ...MANAGE_ACCOUNT, only: 'person' },
    input: HandSettlement,
    output: RequestView,
    errors: ['no_such_request', 'already_settled'],
  })
  async settle(@Called() { caller, subject: account, input }: AccountCall<HandSettlement>) {
    return requestView(await this.requests.settle(caller, account, input));
  }
}
