import { Controller } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { READ_COPIER, type CopierCall } from '../copier-call.js';
import { CopierLookup } from '../copier-lookup.js';
import * as manuals from './compare.tools.js';
import { ComparisonQuery, ComparisonView, type FollowerChoice } from './comparison.dto.js';
import { comparisonView } from './comparison.view.js';
import { CopyLogPage, CopyLogQuery } from './copy-log.dto.js';
import { CopyLogService } from './copy-log.service.js';
import { StandingReader } from './standing-reader.js';

@Controller()
export class CompareController {
  constructor(
    private readonly lookup: CopierLookup,
    private readonly log: CopyLogService,
    private readonly standings: StandingReader,
  ) {}

  @Endpoint({
    route: 'GET /v1/copiers/:copier/comparison',
    manual: manuals.COMPARE_COPIER,
    access: READ_COPIER,
    input: ComparisonQuery,
    output: ComparisonView,
    errors: ['no_such_follower'],
  })
  async compare(@Called() call: CopierCall<ComparisonQuery>) {
    const only = await this.onlyFollower(call);
    const standing = await this.standings.read(call.subject, { only: only === undefined ? undefined : [only] });
    return comparisonView(standing, call.input.limit, Clock.now());
  }

  @Endpoint({
    route: 'GET /v1/copiers/:copier/log',
    manual: manuals.LIST_COPIES,
    access: READ_COPIER,
    input: CopyLogQuery,
    output: CopyLogPage,
    errors: ['no_such_follower'],
  })
  async listCopies(@Called() call: CopierCall<CopyLogQuery>) {
    return this.log.page(call.subject, call.input, await this.onlyFollower(call));
  }

  private async onlyFollower({ subject: copier, input }: CopierCall<FollowerChoice>): Promise<string | undefined> {
    return input.follower === undefined ? undefined : (await this.lookup.follower(copier, input.follower)).accountId;
  }
}
