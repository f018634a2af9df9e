/** Notices, folded into one message. */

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

export interface Message {
  id: string;
  events: NoticeEvent[];
}

export function textOf({ events }: Message): { subject: string; text: string } {
  // Fills go last, so that a flood of them cannot push a breach out of view.
  const ranked = events.toSorted((a, b) => Number(a.type === 'fill') - Number(b.type === 'fill'));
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
