import { Controller } from '@nestjs/common';
import { PERSON_IN_WORKSPACE } from '../../access/roles.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { AttentionView, Dismissal } from './attention.dto.js';
import { AttentionService } from './attention.service.js';

@Controller()
export class AttentionController {
  constructor(private readonly attention: AttentionService) {}

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/attention',
    manual: {
      name: 'get_attention',
      title: 'What needs attention',
      description: 'Each item stays until it is cured or dismissed, and repeats are one item.',
    },
    access: { on: 'workspace', scope: 'read' },
    output: AttentionView,
  })
  get(@Called() { subject: workspace }: Call<string>) {
    return this.attention.of(workspace);
  }

  /** Only people: an agent must not be able to hide what it has caused. */
  @Endpoint({
    route: 'POST /v1/workspaces/:workspace/attention/dismiss',
    manual: {
      name: 'dismiss_attention',
      title: 'Dismiss items',
      description: 'For everyone in the workspace. The answer is what is left.',
    },
    access: PERSON_IN_WORKSPACE,
    input: Dismissal,
    output: AttentionView,
  })
  async dismiss(@Called() { caller, subject: workspace, input }: Call<string, Dismissal>) {
    await this.attention.dismiss(caller, workspace, input.items);
    return this.attention.of(workspace);
  }
}
