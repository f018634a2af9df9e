import { Controller } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf, toPage } from '../platform/api/fields.js';
import { Names } from '../platform/names/names.js';
import { isPerson } from '../platform/principal.js';
import { AuditEntryView, AuditQuery, auditEntryView } from './audit.dto.js';
import { AuditService } from './audit.service.js';
import { idsIn } from './sentences/describe-entry.js';

@Controller()
export class AuditController {
  constructor(
    private readonly audit: AuditService,
    private readonly names: Names,
  ) {}

  @Endpoint({
    route: 'GET /v1/audit',
    manual: {
      name: 'list_audit_entries',
      title: 'Audit log',
      description:
        "A workspace's changes, trades and scope refusals, the newest first, each with its actor and outcome. A person also gets its sign-ins.",
    },
    access: { on: 'workspace', scope: 'manage' },
    input: AuditQuery,
    output: pageOf(AuditEntryView),
  })
  async list(@Called() { caller, subject: workspace, input }: Call<string, AuditQuery>) {
    const filter = { ...input, withoutSignIns: !isPerson(caller) };
    const entries = await this.audit.newestFirst(workspace, filter, input.limit + 1);
    const names = await this.names.of([workspace], entries.flatMap(idsIn));
    return toPage(entries, input.limit, (entry) => auditEntryView(entry, names));
  }
}
