import { Injectable } from '@nestjs/common';
import { EnforcesRevocations } from '../access/extension-points.js';
import { Revocations, type Holder, type HolderStanding } from '../access/revocations.js';
import { Events } from '../platform/events.js';
import { Notices } from '../platform/notices.js';
import type { Actor } from '../platform/principal.js';
import { CopierChanges } from './copier-changes.js';
import { copierSuspended } from './copier-messages.js';
import { COPIER_CHANGED, CopierStore } from './copier-store.js';
import type { Copier } from './copier.entity.js';
import { lapseOf } from './makers.js';

const ITSELF: Actor = { kind: 'system', id: 'revocation' };

/** A copier trades on without the credential that made or widened it. So it is suspended when that one loses the right. */
@Injectable()
export class CopierSuspensions {
  /** Counts the changes of copiers, so that a gateway which has none need not keep asking for them. */
  private heard = 0;
  private foundNoneAt: number | undefined;

  constructor(
    private readonly changes: CopierChanges,
    private readonly store: CopierStore,
    private readonly revocations: Revocations,
    private readonly notices: Notices,
    events: Events,
  ) {
    events.on(COPIER_CHANGED, () => this.heard++);
    events.onPossibleLoss(() => this.heard++);
  }

  @EnforcesRevocations()
  async review(): Promise<void> {
    const { heard } = this;
    if (heard === this.foundNoneAt) return;
    const copiers = (await this.store.all()).filter(({ state }) => state !== 'ending');
    if (copiers.length === 0) this.foundNoneAt = heard;
    const makers = copiers.flatMap((copier) =>
      copier.makers.map((id) => ({ id, workspace: copier.workspaceId, copier })),
    );
    for (const maker of await this.revocations.standings(makers)) {
      const lapse = lapseOf(maker.grant);
      if (lapse) await this.suspend(maker.copier, maker, lapse);
    }
  }

  /** The maker is struck off, so that it does not suspend the copier again once a person has resumed it. */
  private async suspend(copier: Copier, maker: Holder & HolderStanding, lapse: string): Promise<void> {
    const { id, workspaceId, revision } = copier;
    const suspension = `It was made or widened by ${maker.name}, ${lapse}.`;
    await this.notices.tell({
      workspaceId,
      accountId: null,
      kind: 'copier_suspended',
      subject: `${id}:${revision}`,
      message: copierSuspended(id, suspension),
      facts: { copier: id },
    });
    await this.changes.inTurn(workspaceId, async (manager) => {
      const held = await this.store.lock(manager, id);
      if (!held?.makers.includes(maker.id) || held.state === 'ending') return;
      const makers = held.makers.filter((each) => each !== maker.id);
      await this.store.update(manager, id, { state: 'paused', suspension, makers });
      await this.changes.record(manager, ITSELF, held, { action: 'copier.suspend', details: { maker: maker.id } });
    });
    this.store.announce(copier);
  }
}
