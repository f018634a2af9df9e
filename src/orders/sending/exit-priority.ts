import { Inject, Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { Terminals } from '../../terminal/terminals.js';
import { RequestStore } from '../requests/request-store.js';

const CHECK_EVERY_MS = 250;
/** How long a terminal gets to recover after a hanging send has been given up. */
const RECOVERY_MS = 3000;

/** A terminal does one thing at a time. This keeps a send that hangs from holding back an exit. */
@Injectable()
export class ExitPriority {
  constructor(
    private readonly store: RequestStore,
    private readonly terminals: Terminals,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** Gives up the account's send if it has been out for longer than an exit will wait. That send becomes unknown. */
  async clear(account: string): Promise<boolean> {
    const sending = await this.store.inStages(account, ['sending']);
    for (const { id, hostId, handedAt } of sending) {
      if (handedAt && hasElapsed(handedAt, this.config.EXIT_PATIENCE_MS))
        await this.terminals.of(account, hostId).call('abandon', { request: id });
    }
    return sending.length > 0;
  }

  /** A read that an exit depends on. It is tried again for a while if a send, or other reads, stood in its way. */
  async read<Result>(account: Account, read: (terminal: RemoteTerminal) => Promise<Result>): Promise<Result> {
    const obstacle = { seen: false };
    const clearing = Clock.every(CHECK_EVERY_MS, () => {
      this.clear(account.id).then(
        (sending) => (obstacle.seen ||= sending),
        () => undefined,
      );
    });
    const untilMs = Clock.nowMs() + this.config.EXIT_PATIENCE_MS + RECOVERY_MS;
    try {
      for (;;) {
        try {
          const terminal = this.terminals.of(account.id, account.hostId);
          terminal.assertConnected();
          return await read(terminal);
        } catch (error) {
          const obstructed = error instanceof TerminalFailure && (obstacle.seen || error.code === 'engine_busy');
          if (!obstructed || Clock.nowMs() >= untilMs) throw error;
        }
        await Clock.sleep(CHECK_EVERY_MS);
      }
    } finally {
      clearing.cancel();
    }
  }
}
