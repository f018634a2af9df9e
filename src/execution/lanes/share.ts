/** A netted position can hold a lane's lots beside someone else's. Its deals tell which are whose. */
import { netLots } from '../../trading/exposure.js';
import { difference, sum } from '../../trading/grid.js';
import type { Deal, Position, Ticket } from '../../trading/records.js';
import { sourceOf, type Source } from '../../trading/tag.js';
import type { Holding, Lane } from './ownership.js';

export interface NettedShare {
  lots: number;
  othersLots: number;
  /** The deals account for the position. Until they do, `lots` errs toward owning less. */
  sure: boolean;
}

/**  An exit does not wait for history, so `deals` may trail, lead or be empty. */
export function shareOf(
  position: Position,
  { holdings, owner }: Pick<Lane, 'holdings' | 'owner'>,
  deals: readonly Deal[],
): NettedShare {
  const { volume, type, identifier } = position;
  const onSide = holdings.filter(({ side }) => side === type);
  const inIt = onSide.filter((holding) => holding.identifier === identifier);
  const fillsShown = inIt.every(({ order }) => deals.some((deal) => deal.order === order));
  const dealtLots = Math.max(0, type === 'buy' ? netLots(deals) : -netLots(deals));
  const dealtOwn = Math.min(
    dealtLots,
    ownLots(deals, new Set(holdings.flatMap(({ order }) => order ?? [])), owner.source),
  );
  if (fillsShown && dealtLots === volume)
    return { lots: dealtOwn, othersLots: difference(volume, dealtOwn), sure: true };

  const putIn = (some: readonly Holding[]) => sum(some.map(({ lots }) => lots));
  const othersLots = Math.max(
    ...inIt.map((holding) => holding.othersLots ?? 0),
    difference(volume, putIn(onSide)),
    fillsShown ? difference(dealtLots, dealtOwn) : 0,
  );
  const lots = Math.min(fillsShown ? dealtOwn : putIn(inIt), difference(volume, othersLots));
  return { lots: Math.max(0, lots), othersLots, sure: false };
}

/** `deals` are all of one position, oldest first. What others close is taken from their own lots first. */
function ownLots(deals: readonly Deal[], ownOrders: ReadonlySet<Ticket>, ownSource: Source): number {
  let own = 0;
  let net = 0;
  for (const deal of deals) {
    net = sum([net, netLots([deal])]);
    const byOwnOrder = ownOrders.has(deal.order);
    // A broker that reopens a position overnight does so with a pair of deals, which changes no owner.
    if (deal.reason === 'other') continue;
    if (deal.entry === 'inout') own = byOwnOrder ? Math.abs(net) : 0;
    else if (deal.entry === 'in') own = byOwnOrder ? sum([own, deal.volume]) : own;
    else own = Math.max(0, Math.min(isOwnExit(deal, ownSource) ? difference(own, deal.volume) : own, Math.abs(net)));
  }
  return Math.min(own, Math.abs(net));
}

/** One whose tag the broker may have wiped counts as ours, which errs toward owning less. */
function isOwnExit({ reason, comment }: Deal, ownSource: Source): boolean {
  const source = sourceOf(comment);
  return reason === 'expert' && (source === undefined || source === ownSource || source === 'managed_stop');
}
