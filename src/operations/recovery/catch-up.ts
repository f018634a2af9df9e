/** Brings an account from a backup up to date with what its hosts have seen since. */
import type { Account } from '../../accounts/account.entity.js';
import type { Recollection } from '../../protocol/methods.js';

export type HostMemory = Recollection & { hostId: string };

export function catchUp(account: Account, memories: readonly HostMemory[], now: Date): Partial<Account> {
  return { ...killSwitchOf(account, memories, now), ...terminalOf(account, memories) };
}

/**
 * Locks a kill switch that is on after a restore, because neither backup nor journal says whether it had been locked.
 * `changes` are those of `catchUp`. A switch that was engaged after the restore stays as its caller asked.
 */
export function lockAfterRestore(account: Account, changes: Partial<Account>): Partial<Account> {
  const { killSince, killLock, heldSince } = { ...account, ...changes };
  if (!killSince || killLock === 'guard') return {};
  const isFromBefore = changes.killSince !== undefined || (heldSince !== null && killSince <= heldSince);
  return isFromBefore ? { killLock: 'person' } : {};
}

/**
 * Takes the kill switch's state from the hosts. Left off by mistake, it would let entries out; left on, it would close
 * newer positions.
 */
function killSwitchOf(account: Account, memories: readonly HostMemory[], now: Date): Partial<Account> {
  const { killEpoch, killSince, killDeviation, heldSince } = account;
  const epoch = Math.max(0, ...memories.map((memory) => memory.epoch));
  if (epoch === 0 || epoch < killEpoch) return {};
  const lifted = memories.some((memory) => memory.epoch === epoch && memory.lifted);

  if (!lifted) {
    // At the same epoch the account knows of the switch, and may have lifted it while the host was away.
    return epoch > killEpoch
      ? { killEpoch: epoch, killSince: killSince ?? now, killDeviation: killDeviation ?? 0 }
      : {};
  }
  const engagedAfterRestore = killSince !== null && heldSince !== null && killSince > heldSince;
  return engagedAfterRestore
    ? { killEpoch: epoch + 1 }
    : { killEpoch: epoch, killSince: null, killDeviation: null, killLock: null };
}

/**
 * Takes the host's generation as it is. A higher one would restart the terminal, perhaps with an outdated password from
 * the backup.
 */
function terminalOf({ generation }: Account, memories: readonly HostMemory[]): Partial<Account> {
  const [latest] = memories.toSorted((a, b) => b.generation - a.generation);
  if (!latest || latest.generation <= generation) return {};
  const { hostId, running } = latest;
  return {
    hostId,
    generation: latest.generation,
    leaseUntil: null,
    loginRefused: null,
    desired: running ? 'running' : 'stopped',
  };
}
