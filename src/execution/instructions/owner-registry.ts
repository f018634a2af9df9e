import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Extensions } from '../../platform/extensions.js';
import { LooksUpOwner, PLAIN_WORDING, type LookUpOwner, type Owner, type OwnerStatus, type Wording } from './owner.js';

/** The kinds of owner that this process knows. One whose module is switched off opens nothing, and its exits go on. */
@Injectable()
export class OwnerRegistry implements OnModuleInit {
  private readonly kinds = new Map<Owner['kind'], { wording: Wording; lookUp: LookUpOwner }>();

  constructor(private readonly extensions: Extensions) {}

  onModuleInit(): void {
    for (const { options, run } of this.extensions.all(LooksUpOwner)) {
      if (this.kinds.has(options.kind)) throw new Error(`Two methods look up owners of the kind ${options.kind}.`);
      this.kinds.set(options.kind, { wording: options.wording ?? PLAIN_WORDING, lookUp: run });
    }
  }

  wordingOf({ kind }: Owner): Wording {
    return this.kinds.get(kind)?.wording ?? PLAIN_WORDING;
  }

  async statusOf({ kind, id }: Owner, account: string): Promise<OwnerStatus | undefined> {
    return this.kinds.get(kind)?.lookUp(id, account);
  }
}
