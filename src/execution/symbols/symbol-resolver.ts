import { Injectable } from '@nestjs/common';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { ResolvesSymbols } from '../../market/spelling.service.js';
import { batched } from '../../platform/database/batched.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Instrument } from '../../trading/levels.js';
import { defaultPipSize } from '../../trading/pips.js';
import type { SymbolSpec } from '../../trading/records.js';
import { isTradable } from '../../trading/vocabulary.js';
import { mapName, tickerOf } from '../instructions/chart-name.js';
import type { Wording } from '../instructions/owner.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import { fitting, matchTicker, refuseUnfilled, withoutSuffix } from './resolve.js';
import { SymbolMap } from './symbol-map.entity.js';

/** Short, since an exit that has work to do may be next in line. */
const CHECK_WAIT_MS = 2000;

export interface Resolution extends Instrument {
  by: 'map' | 'ticker map' | 'name' | 'suffix';
}

/** An account's id has no space in it. */
const mapKey = (account: string, name: string) => `${account} ${name}`;

@Injectable()
export class SymbolResolver {
  private readonly maps: Table<SymbolMap>;
  private readonly mapsByKey = batched(
    (keys) => {
      const accounts = new Set(keys.map((key) => key.slice(0, key.indexOf(' '))));
      const names = new Set(keys.map((key) => key.slice(key.indexOf(' ') + 1)));
      return this.maps.select('WHERE account_id IN (?) AND chart_name IN (?)', [[...accounts], [...names]]);
    },
    ({ accountId, chartName }) => mapKey(accountId, chartName),
  );
  /** A broker's catalogue can hold thousands of symbols, and is slow to read. */
  private readonly matched = new BoundedCache<string, string>({ max: 50_000, ttl: 6 * 3_600_000 });
  /** The chart names that have lately resolved, by account. */
  private readonly resolved = new BoundedCache<string, true>({ max: 50_000, ttl: 6 * 3_600_000 });

  constructor(db: Database) {
    this.maps = db.table(SymbolMap);
  }

  async resolve(terminal: RemoteTerminal, chartName: string, wording: Wording): Promise<Resolution | Verdict> {
    const { account } = terminal;
    const resolution =
      refuseUnfilled(tickerOf(chartName), wording) ?? (await this.lookUp(account, terminal, chartName));
    if (isVerdict(resolution)) this.resolved.delete(`${account} ${chartName}`);
    else this.resolved.set(`${account} ${chartName}`, true);
    return resolution;
  }

  /** For a name at another broker, which can have that broker's suffix. */
  resolveBrokerName(terminal: RemoteTerminal, name: string): Promise<Resolution | Verdict> {
    return this.lookUp(terminal.account, terminal, name, withoutSuffix(name));
  }

  /** Why the name stands for no symbol, where that can be told without waiting for a terminal that is away or slow. */
  async check(terminal: RemoteTerminal, chartName: string, wording: Wording): Promise<Verdict | undefined> {
    if (this.resolved.has(`${terminal.account} ${chartName}`)) return undefined;
    try {
      const message = new TerminalFailure('terminal_timeout', 'The terminal is slow.');
      const resolving = this.resolve(terminal, chartName, wording);
      const resolution = await Clock.timeout(resolving, { milliseconds: CHECK_WAIT_MS, message });
      return isVerdict(resolution) ? resolution : undefined;
    } catch (error) {
      if (error instanceof TerminalFailure) return undefined;
      throw error;
    }
  }

  /**
   * Which of the `held` symbols a common name or a broker's name stands for. One that can no longer be opened, and so
   * does not resolve, must still be found to be closed.
   */
  async among(terminal: RemoteTerminal, name: string, held: readonly string[], wording: Wording): Promise<string[]> {
    const resolution = await this.resolve(terminal, name, wording);
    const resolved = isVerdict(resolution) ? undefined : resolution;
    const isMapped = resolved?.by === 'map' || resolved?.by === 'ticker map';
    const found = held.filter((symbol) => symbol === resolved?.spec.name || symbol === name);
    return found.length > 0 || isMapped || resolved?.by === 'name' ? found : fitting(tickerOf(name), held);
  }

  /** A pip of a broker's symbol: as a map to it says, or else the usual one. */
  async pipSizeOf(account: string, spec: SymbolSpec): Promise<number> {
    const rest = 'WHERE account_id = ? AND broker_name = ? AND pip_size IS NOT NULL ORDER BY chart_name LIMIT 1';
    const [map] = await this.maps.select(rest, [account, spec.name]);
    return map?.pipSize ?? defaultPipSize(spec);
  }

  @ResolvesSymbols()
  async brokerNameOf(terminal: RemoteTerminal, chartName: string): Promise<string | undefined> {
    const resolution = await this.lookUp(terminal.account, terminal, chartName);
    return isVerdict(resolution) ? undefined : resolution.spec.name;
  }

  /** `stem` is tried where nothing fits the name itself. */
  private async lookUp(
    account: string,
    terminal: RemoteTerminal,
    chartName: string,
    stem?: string,
  ): Promise<Resolution | Verdict> {
    const ticker = tickerOf(chartName);
    const names = new Set([chartName, ticker, stem ?? ticker].map(mapName));
    const maps = await Promise.all([...names].map((name) => this.mapsByKey(mapKey(account, name))));
    const [map] = maps.flat().sort((a, b) => b.chartName.length - a.chartName.length);
    if (map) {
      const spec = await terminal.findSymbol(map.brokerName);
      const by = map.chartName.includes(':') ? 'map' : 'ticker map';
      if (spec) return { spec, by, pipSize: map.pipSize ?? defaultPipSize(spec) };
      return verdict(
        'unknown_symbol',
        `The symbol's map names ${map.brokerName}, which the broker lacks. Correct it with set_symbol_map.`,
      );
    }

    const key = `${account} ${ticker} ${stem ?? ''}`;
    let spec = await terminal.findSymbol(this.matched.get(key) ?? ticker);
    if (!spec || !isTradable(spec)) {
      const name = await searchCatalogue(terminal, ticker, stem);
      if (typeof name !== 'string') return name;
      this.matched.set(key, name);
      spec = await terminal.call('symbol', { symbol: name });
    }
    return { spec, by: mapName(spec.name) === mapName(ticker) ? 'name' : 'suffix', pipSize: defaultPipSize(spec) };
  }
}

/** The whole catalogue is read only to say why nothing fits, or for a name in another case than the ticker's. */
async function searchCatalogue(terminal: RemoteTerminal, ticker: string, stem?: string): Promise<string | Verdict> {
  const search = async (query: { like?: string }) => {
    const catalogue = await terminal.call('symbols', query);
    const name = matchTicker(ticker, catalogue);
    return stem && typeof name !== 'string' && name.reason === 'unknown_symbol' ? matchTicker(stem, catalogue) : name;
  };
  const name = await search({ like: mapName(stem ?? ticker) });
  return typeof name === 'string' ? name : search({});
}
