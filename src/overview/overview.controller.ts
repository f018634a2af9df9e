import { Controller } from '@nestjs/common';
import { READ_ACCOUNT, TERMINAL_ERRORS, type AccountCall } from '../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf, toPage } from '../platform/api/fields.js';
import { NoticeView, noticeView } from '../platform/notice.dto.js';
import { Notices } from '../platform/notices.js';
import { EquityService } from './equity.service.js';
import { EquityCurve, EquityQuery, NoticeQuery, PerformanceView, Period } from './overview.dto.js';
import { GET_PERFORMANCE } from './overview.tools.js';
import { PerformanceService } from './performance.service.js';

@Controller()
export class OverviewController {
  constructor(
    private readonly performance: PerformanceService,
    private readonly equity: EquityService,
    private readonly notices: Notices,
  ) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/performance',
    manual: GET_PERFORMANCE,
    access: READ_ACCOUNT,
    input: Period,
    output: PerformanceView,
    errors: [...TERMINAL_ERRORS, 'range_too_large'],
  })
  getPerformance(@Called() { subject: account, input }: AccountCall<Period>) {
    return this.performance.of(account, input);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/equity',
    manual: {
      name: 'get_equity_curve',
      title: 'Equity curve',
      description: 'Balance and equity as they were sampled.',
    },
    access: READ_ACCOUNT,
    input: EquityQuery,
    output: EquityCurve,
  })
  getEquityCurve(@Called() { subject: account, input }: AccountCall<EquityQuery>) {
    return this.equity.curve(account, input.days);
  }

  @Endpoint({
    route: 'GET /v1/notices',
    manual: { name: 'list_notices', title: 'Notices', description: 'What an owner has to know, the newest first.' },
    access: { on: 'workspaces', scope: 'read' },
    input: NoticeQuery,
    output: pageOf(NoticeView),
  })
  async listNotices(@Called() { subject: workspaces, input }: Call<string[], NoticeQuery>) {
    return toPage(await this.notices.newestFirst(workspaces, input.before, input.limit + 1), input.limit, noticeView);
  }
}
