/** Puts several notices into one message. */
import type { Notice } from '../platform/notice.entity.js';

const URGENT = [
  'limit_breached',
  'approval_wanted',
  'kill_switch',
  'terminal_down',
  'trading_blocked',
  'disk_trouble',
  'request_corrected',
  'alerts_missed',
];
const MAX_LINES = 10;
/** Telegram takes 4096 characters in all. */
const MAX_LINE_LENGTH = 350;

export interface NoticeEvent {
  id: string;
  type: string;
  workspace: string;
  account: string | null;
  account_name: string | null;
  message: string;
  created_at: string;
}

export interface ChannelMessage {
  id: string;
  events: NoticeEvent[];
}

/** `names` has the accounts' names by id. */
export function eventOf(notice: Notice, names: ReadonlyMap<string, string>): NoticeEvent {
  return {
    id: notice.id,
    type: notice.kind,
    workspace: notice.workspaceId,
    account: notice.accountId,
    account_name: names.get(notice.accountId ?? '') ?? null,
    message: notice.message,
    created_at: notice.createdAt.toISOString(),
  };
}

export function textOf({ events }: ChannelMessage): { subject: string; text: string } {
  // Urgent notices come first, so that a flood of others cannot push a breach or an approval link out of the message.
  const rank = ({ type }: NoticeEvent) => (URGENT.includes(type) ? 0 : type === 'fill' ? 2 : 1);
  const ranked = events.toSorted((a, b) => rank(a) - rank(b));
  const types = [...new Set(ranked.map(({ type }) => type))];
  const counted = (among: NoticeEvent[]) =>
    types
      .map((type) => [among.filter((event) => event.type === type).length, type.replaceAll('_', ' ')] as const)
      .filter(([count]) => count > 0)
      .map(([count, name]) => (count === 1 ? name : `${count} × ${name}`))
      .join(', ');
  const lines = ranked
    .slice(0, MAX_LINES)
    .map(({ account_name: name, message }) => (name ? `${name}: ${message}` : message).slice(0, MAX_LINE_LENGTH));
  const rest = ranked.slice(MAX_LINES);
  return {
    subject: `Fillgate: ${counted(ranked)}`,
    text: [...lines, ...(rest.length > 0 ? [`And ${counted(rest)}.`] : [])].join('\n\n'),
  };
}
