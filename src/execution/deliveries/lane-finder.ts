import { Injectable } from '@nestjs/common';
import { ExitPriority } from '../../orders/sending/exit-priority.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { mapName, tickerOf } from '../instructions/chart-name.js';
import { reachesWholeAccount } from '../instructions/job.js';
import { isVerdict, type Verdict } from '../instructions/reasons.js';
import { laneTicker, scopeOf } from '../instructions/scope.js';
import { LaneReader, withLiveLanes, type LaneReading } from '../lanes/lane-reader.js';
import { overlap } from '../lanes/marks.js';
import { isOpen, type Lane } from '../lanes/ownership.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { nothingOpen } from '../planning/nothing-open.js';
import { SymbolResolver, type Resolution } from '../symbols/symbol-resolver.js';
import { AccountGatherer } from './account-gatherer.js';
import { NO_COPY } from './copy-changes.js';
import type { DeliveryRun, RunChange } from './delivery-run.js';
import { laneOfEntry } from './entry-lane.js';

/** Finds and reads the lanes that an instruction is about. */
@Injectable()
export class LaneFinder {
  constructor(
    private readonly resolver: SymbolResolver,
    private readonly reader: LaneReader,
    private readonly exitPriority: ExitPriority,
    private readonly gatherer: AccountGatherer,
  ) {}

  async lanesOf(run: DeliveryRun): Promise<Lane[]> {
    const { ownership, progress, wording } = run;
    if (progress.undoing && progress.entry) return [laneOfEntry(ownership, progress.entry, run.delivery)];
    if (reachesWholeAccount(run.job))
      return progress.gathered ?? this.ask(run, (terminal) => this.gatherer.gather(run, terminal));
    const { owner, instruction } = run.job;
    const { tag } = scopeOf(instruction);
    const tagged = ownership.lanes.filter((lane) => lane.owner.id === owner.id && overlap(tag, lane.tag));
    const symbol = 'symbol' in instruction ? instruction.symbol : undefined;
    // A copier's tag stands for one of its leader's symbols already.
    if (symbol === undefined || owner.kind === 'copier') return tagged;

    let resolving: Promise<Resolution | Verdict> | undefined;
    const resolve = () => (resolving ??= this.ask(run, (terminal) => this.resolver.resolve(terminal, symbol, wording)));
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

  /** Why an instruction had nothing to act on in the lanes that it `found`. */
  async whyNothing({ terminal, job, ownership, wording }: DeliveryRun, found: readonly Lane[]): Promise<Verdict> {
    const { instruction } = job;
    if (job.owner.kind === 'copier') return NO_COPY;
    const symbol = found.length === 0 && 'symbol' in instruction ? instruction.symbol : undefined;
    const unresolvable = symbol === undefined ? undefined : await this.resolver.check(terminal, symbol, wording);
    return unresolvable ?? nothingOpen(job, ownership.lanes, wording);
  }

  read(run: DeliveryRun, lanes: readonly Lane[]): Promise<LaneReading> {
    return this.ask(run, (terminal) => this.reader.read(run.account, terminal, lanes));
  }

  /** If a hanging send blocks the terminal, a read for an exit or a stop abandons it. An entry or a dry run does not. */
  private async ask<Result>(run: DeliveryRun, read: (terminal: RemoteTerminal) => Promise<Result>): Promise<Result> {
    if (run.phase !== 'entry' && !run.job.dry) return this.exitPriority.read(run.account, read);
    run.terminal.assertConnected();
    return read(run.terminal);
  }
}

/** Keeps what a reading has learnt of the lanes that `lanesOf` found. */
export function keepReading({ job, ownership }: DeliveryRun, lanes: readonly LiveLane[]): RunChange {
  return reachesWholeAccount(job)
    ? { progress: { gathered: lanes.map(({ lane }) => lane) } }
    : { ownership: withLiveLanes(ownership, lanes) };
}

/** Those of one tag's lanes that are on the symbol. The names they were opened under count first, then the maps. */
async function lanesOn(symbol: string, tagged: Lane[], resolve: () => Promise<Resolution | Verdict>): Promise<Lane[]> {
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
