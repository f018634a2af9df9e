import { Inject, Injectable } from '@nestjs/common';
import { noSuch } from '../../access/endpoint-dispatcher.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor, Principal } from '../../platform/principal.js';
import { Secrets, sha256 } from '../../platform/secrets.js';
import { lockHook } from './hook-lock.js';
import { MASKED_SECRET, hookUrl, newHookSecret, reachWarnings, whyNotShown } from './hook-url.js';
import type { Hook } from './hook.entity.js';
import type { HookUrlView } from './hooks.dto.js';
import { UrlHolders } from './url-holders.service.js';

const MAKERS_KEPT = 20;

const NOT_SHOWN = {
  superseded: 'Another rotation has replaced the URL that this credential made. Tell the person; do not rotate again.',
  expired:
    'A URL is shown only to the credential that made it, for 15 minutes. A person can reveal it in the dashboard.',
};

/** Makes hooks' secrets, and decides who sees them. */
@Injectable()
export class HookUrls {
  constructor(
    private readonly secrets: Secrets,
    private readonly audit: AuditService,
    private readonly holders: UrlHolders,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** The columns that give a hook a new secret. */
  newSecret(actor: Actor, { id, secretMakers }: Pick<Hook, 'id' | 'secretMakers'>, claim?: string) {
    const secret = newHookSecret();
    return {
      secretHash: sha256(secret),
      sealedSecret: this.secrets.seal(secret, id),
      secretMakers: [{ by: nameOf(actor), atMs: Clock.nowMs(), claim }, ...secretMakers].slice(0, MAKERS_KEPT),
    };
  }

  masked({ id }: Hook): HookUrlView {
    return this.view(id, MASKED_SECRET);
  }

  forItsMaker(actor: Actor, hook: Hook): HookUrlView {
    const url = this.unmasked(hook);
    const reason = whyNotShown(hook.secretMakers, nameOf(actor), Clock.nowMs());
    if (reason) throw new ApiError('url_unavailable', NOT_SHOWN[reason], { fields: { reason } });
    return url;
  }

  reveal(person: Principal, { id, workspaceId }: Hook): Promise<HookUrlView> {
    return this.audit.commit(
      person,
      { action: 'hook.reveal', workspace: workspaceId, subject: id },
      async (manager) => {
        const held = await lockHook(manager, id);
        await this.holders.add(manager, held, person);
        return this.unmasked(held);
      },
    );
  }

  private unmasked({ id, sealedSecret }: Hook): HookUrlView {
    if (sealedSecret === null) throw noSuch('hook');
    return this.view(id, this.secrets.open(sealedSecret, id));
  }

  private view(id: string, secret: string): HookUrlView {
    return { id, url: hookUrl(this.config, id, secret), warnings: reachWarnings(this.config.PUBLIC_URL) };
  }
}

function nameOf({ kind, id }: Actor): string {
  return `${kind} ${id}`;
}
