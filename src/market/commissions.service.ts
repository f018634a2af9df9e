import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { BoundedCache } from '../clock/bounded-cache.js';
import { Clock } from '../clock/clock.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { commissionsIn, type Commission } from '../trading/risk.js';

const DAY_S = 86_400;
/** How far back deals are read. If an account has too many deals in one window, the next shorter one is tried. */
const WINDOWS_S = [90 * DAY_S, DAY_S, 600];
const KEEP_MS = 600_000;
const MAX_ACCOUNTS = 10_000;

export type KnownCommissions = ReadonlyMap<string, Partial<Commission>>;

/** MT5 has no table of commissions, so they are learnt from what the account has paid. */
@Injectable()
export class Commissions {
  private readonly known = new BoundedCache<string, KnownCommissions>({
    max: MAX_ACCOUNTS,
    ttl: KEEP_MS,
    noUpdateTTL: true,
  });

  /** Cached. The latest deals are read again until they show both an opening and a closing commission for `symbol`. */
  async of(account: Account, terminal: RemoteTerminal, symbol?: string): Promise<KnownCommissions> {
    const before = this.known.get(account.id);
    const { opening, closing } = before?.get(symbol ?? '') ?? {};
    if (before && (symbol === undefined || (opening !== undefined && closing !== undefined))) return before;

    const known = new Map(before ?? statedFor(account));
    for (const [name, paid] of await readCommissions(terminal, before ? WINDOWS_S.slice(-1) : WINDOWS_S))
      known.set(name, { ...known.get(name), ...paid });
    this.known.set(account.id, known);
    return known;
  }
}

/** A paper account's settings give its commission before it has traded. The empty name stands for every symbol. */
function statedFor({ settings }: Account): KnownCommissions {
  return new Map('commission_per_lot' in settings ? [['', { opening: settings.commission_per_lot, closing: 0 }]] : []);
}

async function readCommissions(terminal: RemoteTerminal, windowsS: readonly number[]): Promise<KnownCommissions> {
  const nowS = terminal.brokerS(Clock.nowMs());
  for (const windowS of windowsS) {
    try {
      return commissionsIn(
        await terminal.call('historyDeals', { query: { fromS: nowS - windowS, toS: nowS + DAY_S } }),
      );
    } catch (error) {
      if (!(error instanceof TerminalFailure) || error.code !== 'range_too_large') throw error;
    }
  }
  return commissionsIn(await terminal.historySince('historyDeals', Clock.nowMs() - KEEP_MS));
}
