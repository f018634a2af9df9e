import { Controller } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { READ_COPIER, WIDEN_COPIER, type CopierCall } from '../copier-call.js';
import { CopierLookup } from '../copier-lookup.js';
import { AlignmentInput, AlignmentView } from './alignment.dto.js';
import { AlignmentService } from './alignment.service.js';
import * as manuals from './compare.tools.js';
import { ComparisonQuery, ComparisonView, type FollowerChoice } from './comparison.dto.js';
import { comparisonView } from './comparison.view.js';
import { CopyLogPage, CopyLogQuery } from './copy-log.dto.js';
import { CopyLogService } from './copy-log.service.js';
import { StandingReader } from './standing-reader.js';

const listOf = (account: string | undefined) => (account === undefined ? undefined : [account]);

@Controller()
export class CompareController {
  constructor(
    private readonly lookup: CopierLookup,
    private readonly log: CopyLogService,
    private readonly standings: StandingReader,
    private readonly alignment: AlignmentService,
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
    const standing = await this.standings.read(call.subject, { only: listOf(await this.onlyFollower(call)) });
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

  @Endpoint({
    route: 'POST /v1/copiers/:copier/alignment',
    manual: manuals.ALIGN_COPIER,
    access: WIDEN_COPIER,
    input: AlignmentInput,
    output: AlignmentView,
    errors: ['no_such_follower', 'review_outdated', 'wrong_status', 'account_not_connected'],
  })
  async align(@Called() call: CopierCall<AlignmentInput>) {
    const { caller, subject: copier, input } = call;
    const only = listOf(await this.onlyFollower(call));
    return input.review
      ? this.alignment.send(caller, copier, input.review, only)
      : this.alignment.preview(copier, only);
  }

  private async onlyFollower({ subject: copier, input }: CopierCall<FollowerChoice>): Promise<string | undefined> {
    return input.follower === undefined ? undefined : (await this.lookup.follower(copier, input.follower)).accountId;
  }
}
