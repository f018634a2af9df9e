import { Injectable } from '@nestjs/common';
import { ExitPriority } from '../../orders/sending/exit-priority.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { isOpen, withLane, type Lane } from '../lanes/lanes.js';
import { LaneReader, type LaneReading } from '../lanes/lane-reader.js';
import { overlap } from '../lanes/marks.js';
import { laneTicker, scopeOf } from '../instructions/scope.js';
import { mapName } from '../instructions/chart-name.js';
import { tickerOf } from '../instructions/instruction.js';
import { nothingOpen } from '../planning/nothing-open.js';
import { isVerdict, type Verdict } from '../planning/reasons.js';
import { SymbolResolver } from '../symbols/symbol-resolver.js';
import { laneOfEntry } from './entry-lane.js';
import type { Turn } from './delivery-run.js';

type Resolution = Awaited<ReturnType<SymbolResolver['resolve']>>;

/** Finds and reads the lanes that an alert is about. */
@Injectable()
export class LaneFinder {
  constructor(
    private readonly resolver: SymbolResolver,
    private readonly reader: LaneReader,
    private readonly exitPriority: ExitPriority,
  ) {}

  async lanesOf(turn: Turn): Promise<Lane[]> {
    const { book, account, progress } = turn;
    if (progress.undoing && progress.entry) return [laneOfEntry(book, progress.entry, turn.delivery)];
    const { hook, message } = turn.job;
    const { tag } = scopeOf(message);
    const tagged = book.lanes.filter((lane) => lane.hook === hook && overlap(tag, lane.tag));
    const symbol = 'symbol' in message ? message.symbol : undefined;
    if (symbol === undefined) return tagged;

    let resolving: Promise<Resolution> | undefined;
    const resolve = () =>
      (resolving ??= this.ask(turn, (terminal) => this.resolver.resolve(account.id, terminal, symbol)));
    const found: Lane[] = [];
    for (const each of new Set(tagged.map((lane) => lane.tag))) {
      found.push(
        ...(await lanesOn(
          symbol,
          tagged.filter((lane) => lane.tag === each),
          resolve,
        )),
      );
    }
    return found;
  }

  /** Why an alert had nothing to act on in the lanes that it `found`. */
  async whyNothing({ account, terminal, job, book }: Turn, found: readonly Lane[]): Promise<Verdict> {
    const { message } = job;
    const symbol = found.length === 0 && 'symbol' in message ? message.symbol : undefined;
    const unresolvable = symbol === undefined ? undefined : await this.resolver.check(account.id, terminal, symbol);
    return unresolvable ?? nothingOpen(job, book.lanes);
  }

  /** The lanes as they are now, which the turn's book then has too. */
  async read(turn: Turn, lanes: readonly Lane[]): Promise<LaneReading> {
    const reading = await this.ask(turn, (terminal) => this.reader.read(turn.account, terminal, lanes));
    for (const { lane } of reading.lanes) if (!('detached' in lane)) turn.book = withLane(turn.book, lane);
    return reading;
  }

  /** A send that hangs in the way is given up for an exit or a stop, but not for an entry or a dry run. */
  private async ask<Result>(turn: Turn, read: (terminal: RemoteTerminal) => Promise<Result>): Promise<Result> {
    if (turn.phase !== 'entry' && !turn.job.dry) return this.exitPriority.read(turn.account, read);
    turn.terminal.assertConnected();
    return read(turn.terminal);
  }
}

/** Among one tag's lanes. It goes by what their own alerts called the symbol before it asks any map, or the terminal. */
async function lanesOn(symbol: string, tagged: Lane[], resolve: () => Promise<Resolution>): Promise<Lane[]> {
  const isNamed = ({ chartNames }: Lane) => chartNames.includes(mapName(symbol));
  const named = tagged.filter(isNamed);
  if (named.length === tagged.length || named.some(isOpen)) return named;

  const resolution = await resolve();
  const resolved = isVerdict(resolution) ? undefined : resolution;
  const found = tagged.filter((lane) => isNamed(lane) || lane.symbol === resolved?.spec.name);
  // A map for the full name says that this feed's ticker is another symbol than another feed's.
  if (found.length > 0 || resolved?.by === 'map') return found;
  return tagged.filter(({ chartNames }) => chartNames.some((name) => tickerOf(name) === laneTicker(symbol)));
}
