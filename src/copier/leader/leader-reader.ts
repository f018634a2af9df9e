import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { Clock } from '../../clock/clock.js';
import { orNothing } from '../../execution/lanes/lane-reader.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { Deal, Position, Ticket } from '../../trading/records.js';
import { namesItsAuthor } from './authors.js';
import type { LeaderRecord } from './copy-draft.js';
import { fillsOf } from './fills.js';
import type { LeaderReading, Market } from './leader-reading.js';

/** All but the list of positions can be done without, so nothing else is waited for longer. */
const READ_WAIT_MS = 1500;
const READS_AT_ONCE = 8;

type Holding = Pick<Position, 'type' | 'volume'>;

/** Reads a leader afresh, and of its history and its symbols only what has a bearing on these records. */
@Injectable()
export class LeaderReader {
  constructor(private readonly requests: RequestStore) {}

  /** Throws if the positions cannot be read. With `pricesAll`, the market of every position is read. */
  async read(terminal: RemoteTerminal, records: readonly LeaderRecord[], pricesAll = false): Promise<LeaderReading> {
    terminal.assertConnected();
    const [positions, report] = await Promise.all([
      terminal.call('positions', {}),
      terminal.call('report', {}, READ_WAIT_MS).catch(unlessTerminalFailed),
    ]);
    const { gone, changed, grown } = differences(records, positions);
    const symbols = new Set((pricesAll ? positions : grown).map(({ symbol }) => symbol));
    const [deals, markets] = await Promise.all([
      readDeals(terminal, [...gone, ...changed.map(({ identifier }) => identifier)]),
      readMarkets(terminal, [...symbols]),
    ]);

    const isUnsigned = (listed: Position) =>
      !fillsOf({ listed, lots: listed.volume }, deals.get(listed.identifier) ?? []).every(namesItsAuthor);
    const unsigned = [...new Set(grown.filter(isUnsigned).map(({ symbol }) => symbol))];
    const requests = await Promise.all(unsigned.map((symbol) => this.requests.latestEntries(terminal.account, symbol)));
    const [info, clock] = [report?.info ?? null, terminal.clock];
    return { positions, info, clock, deals, markets, requests: requests.flat(), nowMs: Clock.nowMs() };
  }
}

/** How the list differs from any of the records. */
function differences(records: readonly LeaderRecord[], list: readonly Position[]) {
  const held = records.map(
    ({ positions }) =>
      new Map(positions.map(({ identifier, side, lots }) => [identifier, { type: side, volume: lots }])),
  );
  const listedWhere = (test: (listed: Position, known: Holding) => boolean) =>
    list.filter((listed) =>
      held.some((record) => {
        const known = record.get(listed.identifier);
        return known?.type !== listed.type || test(listed, known);
      }),
    );
  const listed = new Set(list.map(({ identifier }) => identifier));
  return {
    gone: new Set(held.flatMap((record) => [...record.keys()]).filter((identifier) => !listed.has(identifier))),
    changed: listedWhere((now, known) => now.volume !== known.volume),
    grown: listedWhere((now, known) => now.volume > known.volume),
  };
}

/** What is left when the time is up is not asked for, so that a slow history holds up no exit for long. */
async function readDeals(terminal: RemoteTerminal, identifiers: Ticket[]): Promise<Map<Ticket, Deal[]>> {
  const untilMs = Clock.monotonicMs() + READ_WAIT_MS;
  const read = async (position: Ticket): Promise<[Ticket, Deal[]]> => {
    if (Clock.monotonicMs() > untilMs) return [position, []];
    return [position, await orNothing(terminal.call('historyDeals', { query: { position } }, READ_WAIT_MS))];
  };
  const inTurn = pLimit(READS_AT_ONCE);
  return new Map(await Promise.all(identifiers.map((position) => inTurn(read, position))));
}

async function readMarkets(terminal: RemoteTerminal, symbols: string[]): Promise<Map<string, Market>> {
  const markets = new Map<string, Market>();
  const read = async (symbol: string) => {
    const [spec, tick] = await Promise.all([
      terminal.call('symbol', { symbol }, READ_WAIT_MS).catch(unlessTerminalFailed),
      terminal.call('tick', { symbol }, READ_WAIT_MS).catch(unlessTerminalFailed),
    ]);
    if (spec) markets.set(symbol, { spec, tick });
  };
  await Promise.all(symbols.map(read));
  return markets;
}
