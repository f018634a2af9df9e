/** Puts several notices into one message. Pure. */
import { noticeView, type NoticeView } from '../platform/notice.dto.js';
import type { Notice } from '../platform/notice.entity.js';
import { namedIn, textForPerson } from '../wording/for-person.js';
import type { Name } from '../wording/ids.js';

const URGENT = [
  'limit_breached',
  'approval_wanted',
  'kill_switch',
  'terminal_down',
  'leader_down',
  'trading_blocked',
  'disk_trouble',
  'request_corrected',
  'alerts_missed',
  'trigger_failed',
  'trigger_fired',
];
const MAX_PARAGRAPHS = 10;
const MAX_SENTENCES_LENGTH = 450;
/** Telegram takes 4096 characters. The rest is for the count of the notices that are left out. */
const MAX_PARAGRAPHS_LENGTH = 3200;

/** A daily summary's figures, for a program. */
interface SummaryFigures {
  from: string;
  /** The next summary's `from`. */
  until: string;
  time_zone: string;
  /** False if some trades may be missing. */
  complete: boolean;
  totals: { currency: string; money: string; net: number; trades: number; wins: number; losses: number }[];
}

export interface NoticeEvent extends Omit<NoticeView, 'kind'> {
  type: string;
  account_name: string | null;
  summary?: SummaryFigures;
}

export interface ChannelMessage {
  id: string;
  events: NoticeEvent[];
  /** By id, of all that the events' messages name. */
  names: ReadonlyMap<string, Name>;
}

/** The ids whose names a message about these notices needs. */
export function idsIn(notices: readonly Notice[]): string[] {
  return notices.flatMap(({ accountId, message }) => [...(accountId ? [accountId] : []), ...namedIn(message)]);
}

export function eventOf(notice: Notice, names: ChannelMessage['names']): NoticeEvent {
  const { kind, ...view } = noticeView(notice);
  return { ...view, type: kind, account_name: names.get(view.account ?? '')?.name ?? null };
}

function paragraphOf({ account_name, message, cure }: NoticeEvent, { names }: ChannelMessage, publicUrl?: string) {
  const whole = textForPerson(message, names);
  const text =
    whole.length > MAX_SENTENCES_LENGTH ? `${whole.slice(0, MAX_SENTENCES_LENGTH).replace(/\p{Cs}$/u, '')}…` : whole;
  const link = cure && publicUrl && `${publicUrl}/app${cure.path}`;
  const lines = [account_name ? `${account_name}: ${text}` : text];
  if (link && !text.includes(link)) lines.push(`${cure.label}: ${link}`);
  return lines.join('\n');
}

function counted(events: NoticeEvent[]): string {
  const counts = new Map<string, number>();
  for (const { title } of events) counts.set(title, (counts.get(title) ?? 0) + 1);
  return [...counts].map(([title, count]) => `${title} (${count})`).join(', ');
}

/** For e-mail and Telegram. Without a public address there are no links to cures, since none would open on a phone. */
export function textOf(message: ChannelMessage, publicUrl?: string): { subject: string; text: string } {
  const daily = message.events.find(({ summary }) => summary);
  // It has names already. Rewording it would take a name such as `list_trades` for one of our tools.
  if (daily) return { subject: `Fillgate: ${daily.title}`, text: daily.message };

  // Urgent notices come first, so that a flood of others cannot push a breach or an approval link out of the message.
  const rank = ({ type }: NoticeEvent) => (URGENT.includes(type) ? 0 : type === 'fill' ? 2 : 1);
  const ranked = message.events.toSorted((a, b) => rank(a) - rank(b));
  const paragraphs: string[] = [];
  for (const event of ranked.slice(0, MAX_PARAGRAPHS)) {
    const paragraph = paragraphOf(event, message, publicUrl);
    if ([...paragraphs, paragraph].join('\n\n').length > MAX_PARAGRAPHS_LENGTH) break;
    paragraphs.push(paragraph);
  }
  const rest = ranked.slice(paragraphs.length);
  if (rest.length > 0) paragraphs.push(`And ${rest.length} more: ${counted(rest)}.`);

  const [first, ...others] = ranked;
  const where = first?.account_name ? ` on ${first.account_name}` : '';
  return {
    subject: `Fillgate: ${first?.title ?? ''}${where}${others.length > 0 ? `, and ${others.length} more` : ''}`,
    text: paragraphs.join('\n\n'),
  };
}
