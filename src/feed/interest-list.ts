import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { FeedConsumer, Interest } from './consumer.js';

/** The accounts that one consumer wants followed, as it last said. */
export class InterestList {
  readonly byAccount = new Map<string, Interest<unknown>>();
  /** One read at a time, so that an older answer cannot replace a newer one. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly consumer: FeedConsumer<unknown>) {}

  /** Returns the accounts whose interest has come, changed or gone. The others keep the objects that they had. */
  read(only?: readonly string[]): Promise<string[]> {
    return this.inTurn(async () => {
      const found = new Map((await this.consumer.interests(only)).map((interest) => [interest.account, interest]));
      const asked = only ?? new Set([...this.byAccount.keys(), ...found.keys()]);
      const changed = [...asked].filter((id) => !isDeepStrictEqual(found.get(id), this.byAccount.get(id)));
      for (const account of changed) {
        const interest = found.get(account);
        if (interest) this.byAccount.set(account, interest);
        else this.byAccount.delete(account);
      }
      return changed;
    });
  }
}
