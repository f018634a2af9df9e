import { Controller } from '@nestjs/common';
import { PERSON_IN_WORKSPACE } from '../../access/roles.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { ChecklistView } from './checklist.dto.js';
import { ChecklistService } from './checklist.service.js';

const BOTH = { access: PERSON_IN_WORKSPACE, output: ChecklistView } as const;

@Controller()
export class ChecklistController {
  constructor(private readonly checklist: ChecklistService) {}

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/checklist',
    manual: { name: 'get_checklist', title: 'First steps', description: 'Each is ticked by what has happened.' },
    ...BOTH,
  })
  get(@Called() { subject: workspace }: Call<string>) {
    return this.checklist.of(workspace);
  }

  @Endpoint({
    route: 'DELETE /v1/workspaces/:workspace/checklist',
    manual: { name: 'hide_checklist', title: 'Hide the first steps', description: 'For everyone in the workspace.' },
    ...BOTH,
  })
  hide(@Called() { subject: workspace }: Call<string>) {
    return this.checklist.hide(workspace);
  }
}
