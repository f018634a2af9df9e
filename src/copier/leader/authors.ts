/** Who made a fill on the leader, and whether a copier copies it. Pure. */
import { mapName } from '../../execution/instructions/chart-name.js';
import { withoutSuffix } from '../../execution/symbols/resolve.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED } from '../../orders/requests/stages.js';
import { hasElapsed } from '../../platform/elapsed.js';
import type { Position } from '../../trading/records.js';
import { sourceOf } from '../../trading/tag.js';
import { BY_HAND } from '../../trading/vocabulary.js';
import { ORIGINS, type CopyFilters } from '../terms.js';
import type { Fill } from './fills.js';
import type { Author, Exclusion, LeaderPosition } from './leader-position.entity.js';
import type { LeaderReading } from './leader-reading.js';

/** For how long after it has settled a request can still turn out to be behind a fill. */
const RECENT_MS = 120_000;

const isByHand = ({ reason }: Fill) => reason !== undefined && BY_HAND.includes(reason);

export function namesItsAuthor(fill: Fill): boolean {
  return sourceOf(fill.comment) !== undefined || isByHand(fill);
}

/** A broker may wipe the comment, so Fillgate's own requests are looked at too. In doubt, a fill is a copy. */
export function authorOf(fill: Fill, listed: Position, reading: Pick<LeaderReading, 'requests' | 'nowMs'>): Author {
  if (isByHand(fill)) return 'hand';
  const source = sourceOf(fill.comment) ?? requestBehind(fill, listed, reading)?.source;
  if (source === 'copier') return source;
  const isExpert = source !== undefined || fill.reason === 'expert' || fill.magic !== '0';
  return ORIGINS.find((origin) => origin === source) ?? (isExpert ? 'expert' : 'hand');
}

function requestBehind(fill: Fill, listed: Position, { requests, nowMs }: Pick<LeaderReading, 'requests' | 'nowMs'>) {
  const mayBe = ({ intent, stage, orderTicket, settledAt }: StoredRequest) =>
    intent.kind === 'place' &&
    intent.symbol === listed.symbol &&
    intent.type === listed.type &&
    intent.volume >= fill.lots &&
    (orderTicket === null || fill.order === undefined) &&
    [...UNRESOLVED, ...SUCCEEDED, 'presumed'].includes(stage) &&
    !(settledAt && hasElapsed(settledAt, RECENT_MS, nowMs));
  const possible = requests.filter(mayBe);
  return (
    requests.find(({ orderTicket }) => orderTicket === fill.order) ??
    possible.find(({ source }) => source === 'copier') ??
    possible[0]
  );
}

/** These go by the single fill, so they can hold of an add and not of its position. */
export function isOfOneFill(exclusion: Exclusion | undefined): boolean {
  return exclusion === 'is_copy' || exclusion === 'magics' || exclusion === 'sources';
}

/** Undefined for a trade that is to be copied. */
export function exclusionOf(
  { symbol, side, magic, author }: Pick<LeaderPosition, 'symbol' | 'side' | 'magic' | 'author'>,
  filters: CopyFilters,
): Exclusion | undefined {
  if (author === 'copier') return 'is_copy';
  const names = [symbol, withoutSuffix(symbol) ?? symbol].map(mapName);
  const isNamed = (name: string) => names.includes(mapName(name));
  if (filters.symbols?.some(isNamed) === false) return 'symbols';
  if (filters.excludeSymbols?.some(isNamed)) return 'excludeSymbols';
  if ((filters.side ?? side) !== side) return 'side';
  if (filters.magics?.includes(magic) === false) return 'magics';
  return filters.sources?.includes(author) === false ? 'sources' : undefined;
}
