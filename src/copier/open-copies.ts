import { Injectable } from '@nestjs/common';
import { OwnershipStore } from '../execution/lanes/ownership-store.js';
import type { Lane } from '../execution/lanes/ownership.js';

export type CopyLane = Lane & { accountId: string };

/** How many of the copier's followers hold one of these lanes. */
export function holdersIn(lanes: readonly CopyLane[], copier: string): number {
  return new Set(lanes.filter(({ owner }) => owner.id === copier).map(({ accountId }) => accountId)).size;
}

/** The lanes in which followers hold copies, as they were last stored. No terminal is asked. */
@Injectable()
export class OpenCopies {
  constructor(private readonly ownerships: OwnershipStore) {}

  /** The copiers are of one workspace. */
  async of(workspace: string, copiers: readonly { id: string }[]): Promise<CopyLane[]> {
    if (copiers.length === 0) return [];
    const ids = new Set(copiers.map(({ id }) => id));
    return (await this.ownerships.openLanesIn(workspace)).filter(({ owner }) => ids.has(owner.id));
  }
}
