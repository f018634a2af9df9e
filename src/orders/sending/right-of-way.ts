import { Inject, Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Config } from '../../platform/config.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { Terminals } from '../../terminal/terminals.js';
import { RequestStore } from '../requests/request-store.js';

const CHECK_EVERY_MS = 250;

/** A terminal does one thing at a time. This keeps a send that hangs from holding back an exit. */
@Injectable()
export class RightOfWay {
  constructor(
    private readonly store: RequestStore,
    private readonly terminals: Terminals,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** Gives up the account's send if it has been out for longer than an exit will wait. That send becomes unknown. */
  async clear(account: string): Promise<boolean> {
    const patienceEnded = new Date(Date.now() - this.config.EXIT_PATIENCE_MS);
    const sending = await this.store.inStages(account, ['sending']);
    for (const { id, hostId, handedAt } of sending) {
      if (handedAt && handedAt <= patienceEnded)
        await this.terminals.of(account, hostId).call('abandon', { request: id });
    }
    return sending.length > 0;
  }

  /** A read that an exit depends on. If a send stood in its way, it is tried once more. */
  async read<Result>(account: Account, read: (terminal: RemoteTerminal) => Promise<Result>): Promise<Result> {
    const obstacle = { seen: false };
    const clearing = setInterval(() => {
      this.clear(account.id).then(
        (sending) => (obstacle.seen ||= sending),
        () => undefined,
      );
    }, CHECK_EVERY_MS);
    const attempt = () => {
      const terminal = this.terminals.of(account.id, account.hostId);
      terminal.assertConnected();
      return read(terminal);
    };
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof TerminalFailure && obstacle.seen) return await attempt();
      throw error;
    } finally {
      clearInterval(clearing);
    }
  }
}
