/** What to tell the sender of an instruction that found nothing to act on, so that a wrong tag, symbol or side shows. */
import { plainName } from '../../trading/vocabulary.js';
import { tickerOf } from '../instructions/chart-name.js';
import { firedAfter } from '../instructions/firing.js';
import { reachesWholeAccount, type DeliveryJob } from '../instructions/job.js';
import { withAdvice, type Wording } from '../instructions/owner.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import { scopeOf } from '../instructions/scope.js';
import type { Holding, Lane, LaneName } from '../lanes/ownership.js';

const MAX_LANES_NAMED = 5;

export function describeTag({ tag }: Pick<LaneName, 'tag'>): string {
  return tag ? `tag \`${tag}\`` : 'no tag';
}

/** `lanes` are all of the account's. Those that the instruction most likely meant are named first. */
export function nothingOpen(job: DeliveryJob, lanes: readonly Lane[], wording: Wording): Verdict {
  if (reachesWholeAccount(job)) return verdict('nothing_open', 'The account holds nothing that it applies to.');
  const { owner, instruction, firing } = job;
  const { tag, ticker } = scopeOf(instruction);
  const isTagAlike = (lane: Lane) => lane.tag.toLowerCase() === tag?.toLowerCase();
  const isOnTicker = (lane: Lane) => ticker === null || lane.chartNames.some((name) => tickerOf(name) === ticker);
  const likeness = (lane: Lane) => 2 * Number(isOnTicker(lane)) + Number(isTagAlike(lane));
  const open = lanes
    .filter((lane) => lane.owner.id === owner.id && lane.holdings.some(isBelievedOpen))
    .sort((a, b) => likeness(b) - likeness(a));

  const lane = tag === null ? `The ${wording.owner}` : `Its lane (${describeTag({ tag })})`;
  const found = `${lane} holds nothing that it applies to.`;
  if (open.length === 0) return verdict('nothing_open', found);
  const named = open.slice(0, MAX_LANES_NAMED).map(describeLane).join('; ');
  const more = open.length > MAX_LANES_NAMED ? `; and ${open.length - MAX_LANES_NAMED} more (see list_owned)` : '';
  const hint = open.some((each) => isTagAlike(each) && each.tag !== tag) ? ' Letter case counts in a tag.' : '';
  const isNewer = (each: Lane) => isOnTicker(each) && each.holdings.some((held) => firedAfter(held.firing, firing));
  const late = open.some(isNewer)
    ? withAdvice(' By its time it fired before the entry.', wording.advice.firedBeforeEntry)
    : '';
  return verdict('nothing_open', `${found} As last seen, the ${wording.owner} holds: ${named}${more}.${hint}${late}`);
}

function isBelievedOpen({ missingSinceMs, closedBy }: Holding): boolean {
  return missingSinceMs === undefined && closedBy === undefined;
}

function describeLane(lane: Lane): string {
  const kinds = lane.holdings
    .filter(isBelievedOpen)
    .map(({ side, pending, identifier }) => (pending && identifier === undefined ? `pending ${side}` : side));
  return `${[...new Set(kinds)].join(' and ')} ${plainName(lane.symbol)} (${describeTag(lane)})`;
}
