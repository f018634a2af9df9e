/** What an owner is told of a time in which no alert could be taken. */

/** A notice's column holds 1,000, which leaves room for the count of the lanes that are left out. */
const MAX_LENGTH = 950;

export interface Gap {
  from: Date;
  to: Date;
}

interface NamedLane {
  hook: string;
  tag: string;
  symbol: string;
  account: string;
}

/** The lanes come last, since a chat message is cut short. */
export function gapMessage({ from, to }: Gap, lanes: readonly NamedLane[]): string {
  const seconds = Math.round((to.getTime() - from.getTime()) / 1000);
  const length = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  let message =
    `Fillgate could take no alerts from ${moment(from)} to ${moment(to)} UTC (${length}). ` +
    'An exit alert sent in that time may be lost. Check that these should still be open:';
  for (const [index, { hook, tag, symbol, account }] of lanes.entries()) {
    const named = ` ${symbol} on "${account}" (hook "${hook}"${tag && `, strategy "${tag}"`})`;
    if (message.length + named.length > MAX_LENGTH) return `${message} and ${lanes.length - index} more.`;
    message += named + (index < lanes.length - 1 ? ';' : '.');
  }
  return message;
}

function moment(time: Date): string {
  return time.toISOString().slice(0, 19).replace('T', ' ');
}
