import { Controller } from '@nestjs/common';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { READ_COPIER, type CopierCall } from '../copier-call.js';
import { CopierLookup } from '../copier-lookup.js';
import * as manuals from './compare.tools.js';
import type { ComparisonQuery } from './comparison.dto.js';
import { CopyLogPage, CopyLogQuery } from './copy-log.dto.js';
import { CopyLogService } from './copy-log.service.js';

@Controller()
export class CompareController {
  constructor(
    private readonly lookup: CopierLookup,
    private readonly log: CopyLogService,
  ) {}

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

  private async onlyFollower({ subject: copier, input }: CopierCall<ComparisonQuery>): Promise<string | undefined> {
    return input.follower === undefined ? undefined : (await this.lookup.follower(copier, input.follower)).accountId;
  }
}
