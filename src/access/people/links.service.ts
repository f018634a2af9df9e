import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IsNull, LessThan, type EntityManager } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { ApiError, invalid } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import type { Actor, Principal, WorkspaceRole } from '../../platform/principal.js';
import { sha256 } from '../../platform/secrets.js';
import { refuseUnlessMayAssign } from '../roles.js';
import { WorkspacesService } from '../workspaces.service.js';
import { invitationsOf, MAX_OPEN_INVITATIONS } from './open-invitations.js';
import { OneTimeLink } from './people.entities.js';
import { SignInLog } from './sign-in-log.js';

const DAY_MS = 86_400_000;
const INVITATION_DAYS = 7;

interface MadeLink {
  link: OneTimeLink;
  /** Below the gateway's address. The token is in the fragment, which no browser sends to a server or a proxy. */
  path: string;
}

/** Makes the links with which people get in. Fillgate sends no mail: whoever makes one passes it on. */
@Injectable()
export class LinksService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly signInLog: SignInLog,
    private readonly workspaces: WorkspacesService,
  ) {}

  /** Good for a day, and only the newest. */
  forPassword(actor: Actor, { id, email }: { id: string; email: string }): Promise<MadeLink> {
    const fields = { email, workspaceId: null, role: null, inviterId: null };
    return this.signInLog.commit(actor, { action: 'person.password_link', subject: id }, (manager) =>
      replaceLink(manager, fields, DAY_MS),
    );
  }

  async invite(caller: Principal, workspace: string, email: string, role: WorkspaceRole): Promise<MadeLink> {
    refuseUnlessMayAssign(caller, workspace, role);
    if ((await this.workspaces.members(workspace)).some((member) => member.email === email)) {
      throw new ApiError('already_exists', 'This person is a member already. Change their role instead.');
    }
    if ((await this.invitations(workspace)).length >= MAX_OPEN_INVITATIONS) {
      throw invalid(`${MAX_OPEN_INVITATIONS} invitations are open. Withdraw some first.`);
    }
    const fields = { email, workspaceId: workspace, role, inviterId: caller.user };
    const change = { action: 'member.invite', workspace, subject: workspace, details: { email, role } } as const;
    return this.audit.commit(caller, change, (manager) => replaceLink(manager, fields, INVITATION_DAYS * DAY_MS));
  }

  async invitations(workspace: string): Promise<OneTimeLink[]> {
    return (await invitationsOf(this.db.manager, workspace)).open;
  }

  async withdraw(actor: Actor, workspace: string, id: string): Promise<OneTimeLink> {
    const link = await this.db.repository(OneTimeLink).findOneBy({ id, workspaceId: workspace });
    if (!link) throw new ApiError('no_such_link', 'There is no such open invitation.');
    const change = {
      action: 'member.uninvite',
      workspace,
      subject: workspace,
      details: { email: link.email },
    } as const;
    await this.audit.commit(actor, change, (manager) => manager.delete(OneTimeLink, { id }));
    return link;
  }
}

async function replaceLink(
  manager: EntityManager,
  fields: Pick<OneTimeLink, 'email' | 'workspaceId' | 'role' | 'inviterId'>,
  lifetimeMs: number,
): Promise<MadeLink> {
  const token = randomBytes(32).toString('hex');
  const link = { ...fields, id: newId('lnk'), hash: sha256(token), expiresAt: new Date(Clock.nowMs() + lifetimeMs) };
  await manager.delete(OneTimeLink, { expiresAt: LessThan(Clock.now()) });
  await manager.delete(OneTimeLink, { email: fields.email, workspaceId: fields.workspaceId ?? IsNull() });
  await manager.insert(OneTimeLink, link);
  return { link, path: `/app/welcome#${token}` };
}
