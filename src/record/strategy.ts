/** Who made a fill, and the strategy under which its trade counts. Pure. */
import { compact } from '../trading/compact.js';
import { NO_TICKET, type Deal, type Ticket } from '../trading/records.js';
import { SOURCES, sourceOf } from '../trading/tag.js';
import { BY_HAND } from '../trading/vocabulary.js';
import { ID_PATTERN, type Name } from '../wording/ids.js';
import { SOURCE_NAMES } from '../wording/sources.js';
import type { Origin } from './origin.js';

/** `manual` is a person in MT5. `other` is another program, or the broker. */
export const TRADE_SOURCES = [...SOURCES, 'manual', 'other'] as const;
export type TradeSource = (typeof TRADE_SOURCES)[number];

export interface Maker extends Pick<Origin, 'owner' | 'tag' | 'trigger'> {
  source: TradeSource;
  /** Of an order that no instruction made. It is how a program tells its own strategies apart. */
  magic?: Ticket;
}

const MAGIC_MARK = '#';
const OWNER_ID = new RegExp(`^${ID_PATTERN}$`);

/** Without an origin, the tag in the comment still names the kind of source, years after its request is gone. */
export function makerOf({ reason, comment, magic }: Deal, origin: Origin | undefined): Maker {
  if (BY_HAND.includes(reason) && !origin) return { source: 'manual' };
  const { source = sourceOf(comment) ?? 'other', owner, tag, trigger, instruction } = origin ?? {};
  return { source, ...compact({ owner, tag, trigger, magic: instruction || magic === NO_TICKET ? undefined : magic }) };
}

/** One owner's tag is one strategy, whether it trades by REST, by MCP or through a trigger. */
export function strategyOf({ source, owner, tag, magic }: Maker): string {
  const label = tag ?? (magic && MAGIC_MARK + magic);
  return label ? `${owner ?? source}:${label}` : (owner ?? source);
}

/** An owner's id, or else the kind of source. */
export const ownerOf = (strategy: string) => strategy.split(':')[0] ?? '';

/** Whether the text is what `strategyOf` gives, and not a name. */
export function isStrategy(text: string): boolean {
  const owner = ownerOf(text);
  return TRADE_SOURCES.some((source) => source === owner) || OWNER_ID.test(owner);
}

/** Such as "Breakout (fast)", "By hand" or "Another program (magic 42)". */
export function strategyName(strategy: string, names: ReadonlyMap<string, Name>): string {
  const [owner = '', label] = strategy.split(':');
  const kind = TRADE_SOURCES.find((source) => source === owner);
  const name = kind ? SOURCE_NAMES[kind] : (names.get(owner)?.name ?? 'No longer known');
  return label ? `${name} (${label.replace(MAGIC_MARK, 'magic ')})` : name;
}
