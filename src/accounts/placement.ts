/** Which host an account goes to. */
import { ApiError } from '../platform/errors.js';
import type { Driver } from '../protocol/account.js';
import type { Host } from './host.entity.js';

export interface HostLoad {
  host: Host;
  accounts: Record<Driver, number>;
  /** Undefined while it cannot be reached. */
  drivers: readonly Driver[] | undefined;
}

export interface PlacementCriteria {
  driver: Driver;
  /** A host's name or id. */
  host?: string;
  location?: string;
  /** The id of the host that the account is leaving. */
  notOn?: string;
}

export function isNamed(host: Host, name: string): boolean {
  return host.id === name || host.name.toLowerCase() === name.toLowerCase();
}

export function noSuchHost(): ApiError {
  return new ApiError('no_such_host', 'No host has this name. `fillgate hosts list` shows them.');
}

/** The least loaded host that can take the account. Throws with the reasons if none can. */
export function chooseHost(loads: readonly HostLoad[], wanted: PlacementCriteria): Host {
  const considered = loads.filter(({ host }) => wanted.host === undefined || isNamed(host, wanted.host));
  if (wanted.host !== undefined && considered.length === 0) {
    throw noSuchHost();
  }
  if (wanted.location !== undefined && !loads.some(({ host }) => isAt(host, wanted.location))) {
    throw new ApiError('no_such_host', 'No host is at this location. Leave it out, or ask the operator for the names.');
  }
  // Where there is a choice, a paper account goes to a host that runs no real terminals.
  const cost = ({ accounts, drivers }: HostLoad) =>
    [Number(drivers?.includes('mt5')), accounts[wanted.driver]] as const;
  const [best] = considered
    .filter((load) => !obstacle(load, wanted))
    .sort((a, b) => cost(a)[0] - cost(b)[0] || cost(a)[1] - cost(b)[1]);
  if (best) return best.host;

  const reasons = [...new Set(considered.map((load) => obstacle(load, wanted)))].join('; ') || 'none has been added';
  throw new ApiError(
    'no_host',
    `No terminal host can take this ${wanted.driver} account (${reasons}). Nothing was changed. The operator can ` +
      'see them with `fillgate hosts list`, and add one with `fillgate hosts add`.',
  );
}

function isAt(host: Host, location: string | undefined): boolean {
  return location === undefined || host.location?.toLowerCase() === location.toLowerCase();
}

function obstacle(
  { host, accounts, drivers }: HostLoad,
  { driver, location, notOn }: PlacementCriteria,
): string | undefined {
  if (host.id === notOn) return 'it is there already';
  if (!isAt(host, location)) return 'at another location';
  if (host.drainingSince) return 'draining';
  if (!drivers) return 'cannot be reached';
  if (!drivers.includes(driver)) return 'not set up for MT5';
  return driver === 'mt5' && host.capacity !== null && accounts.mt5 >= host.capacity ? 'full' : undefined;
}
