import { Controller, Inject } from '@nestjs/common';
import { z } from 'zod';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { Config, baseUrl } from '../../platform/config.js';
import { MemberRole } from '../access.dto.js';
import { PERSON_IN_WORKSPACE } from '../roles.js';
import { LinksService } from './links.service.js';
import { InvitationView, NamedInvitation, NewInvitationView, invitationView } from './people.dto.js';

@Controller()
export class InvitationsController {
  constructor(
    private readonly links: LinksService,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/invitations',
    manual: { name: 'list_invitations', title: 'List invitations', description: 'The open ones, without their links.' },
    access: PERSON_IN_WORKSPACE,
    output: z.array(InvitationView),
  })
  async list(@Called() { subject: workspace }: Call<string>) {
    return (await this.links.invitations(workspace)).map(invitationView);
  }

  @Endpoint({
    route: 'POST /v1/workspaces/:workspace/invitations',
    manual: { name: 'invite_member', title: 'Invite a person', description: 'A link that works once, for 7 days.' },
    access: PERSON_IN_WORKSPACE,
    input: MemberRole,
    output: NewInvitationView,
    statuses: [201],
    errors: ['already_exists', 'owner_required'],
  })
  async invite(@Called() { caller, subject: workspace, input }: Call<string, MemberRole>): Promise<NewInvitationView> {
    const { link, path } = await this.links.invite(caller, workspace, input.email, input.role);
    return { ...invitationView(link), url: baseUrl(this.config) + path };
  }

  @Endpoint({
    route: 'DELETE /v1/workspaces/:workspace/invitations/:invitation',
    manual: { name: 'withdraw_invitation', title: 'Withdraw an invitation', description: 'Its link stops working.' },
    access: PERSON_IN_WORKSPACE,
    input: NamedInvitation,
    output: InvitationView,
    errors: ['no_such_link'],
  })
  async withdraw(@Called() { caller, subject: workspace, input }: Call<string, NamedInvitation>) {
    return invitationView(await this.links.withdraw(caller, workspace, input.invitation));
  }
}
