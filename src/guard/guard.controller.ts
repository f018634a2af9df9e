import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { READ_ACCOUNT, TERMINAL_ERRORS, TRADE_ACCOUNT, type AccountCall } from '../accounts/account-call.js';
import { NamedRequest } from '../orders/orders.dto.js';
import { AccountRequestView, RequestView, requestView } from '../orders/requests/request.views.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { ApprovalsService } from './approvals/approvals.service.js';
import { GET_RISK_STATUS } from './guard.tools.js';
import { ApprovalView, WaitingInstruction } from './approvals/approvals.dto.js';
import { RiskQuery, RiskStatus } from './status/risk-status.dto.js';
import { RiskStatusService } from './status/risk-status.service.js';

const ANSWERING = {
  access: { ...TRADE_ACCOUNT, only: 'person' },
  input: NamedRequest,
  output: RequestView,
  errors: ['no_such_request'],
} as const;

@Controller()
export class GuardController {
  constructor(
    private readonly risk: RiskStatusService,
    private readonly approvals: ApprovalsService,
  ) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/risk',
    manual: GET_RISK_STATUS,
    access: READ_ACCOUNT,
    input: RiskQuery,
    output: RiskStatus,
    errors: ['no_such_symbol', 'no_price', ...TERMINAL_ERRORS],
  })
  getRiskStatus(@Called() { caller, subject: account, input }: AccountCall<RiskQuery>) {
    return this.risk.status(caller, account, input);
  }

  @Endpoint({
    route: 'GET /v1/approvals',
    manual: { name: 'list_approvals', title: 'Entries that wait for a person', description: 'The oldest first.' },
    access: { on: 'workspaces', scope: 'read' },
    output: z.array(z.union([AccountRequestView, WaitingInstruction])),
  })
  listApprovals(@Called() { subject: workspaces }: Call<string[]>) {
    return this.approvals.waiting(workspaces);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/requests/:request/approval',
    manual: {
      name: 'get_approval',
      title: 'What a person is asked to approve',
      description: 'With its risk, and the price then and now.',
    },
    ...ANSWERING,
    access: { ...READ_ACCOUNT, only: 'person' },
    output: ApprovalView,
  })
  getApproval(@Called() { subject: account, input }: AccountCall<NamedRequest>) {
    return this.approvals.describe(account, input.request);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/requests/:request/approve',
    manual: {
      name: 'approve_request',
      title: 'Approve an entry',
      description: 'It is sent once, through every other check. Read `state`.',
    },
    ...ANSWERING,
  })
  async approve(@Called() call: AccountCall<NamedRequest>) {
    return requestView(await this.approvals.answer(call, 'approve'));
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/requests/:request/decline',
    manual: {
      name: 'decline_request',
      title: 'Decline an entry',
      description: 'It ends `not_sent`, unless it was approved first.',
    },
    ...ANSWERING,
  })
  async decline(@Called() call: AccountCall<NamedRequest>) {
    return requestView(await this.approvals.answer(call, 'decline'));
  }
}
