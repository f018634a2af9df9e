import { Controller } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf, toPage } from '../platform/api/fields.js';
import { AuditEntryView, AuditQuery, auditEntryView } from './audit.dto.js';
import { AuditService } from './audit.service.js';

@Controller()
export class AuditController {
  constructor(private readonly audit: AuditService) {}

  @Endpoint({
    route: 'GET /v1/audit',
    manual: {
      name: 'list_audit_entries',
      title: 'Audit log',
      description: "A workspace's changes, trades and scope refusals, the newest first, each with its actor.",
    },
    access: { on: 'workspace', scope: 'manage' },
    input: AuditQuery,
    output: pageOf(AuditEntryView),
  })
  async list(@Called() { subject: workspace, input }: Call<string, AuditQuery>) {
    return toPage(await this.audit.newestFirst(workspace, input.before, input.limit + 1), input.limit, auditEntryView);
  }
}
