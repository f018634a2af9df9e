import type { Logger } from 'pino';
import { Clock } from '../../clock/clock.js';
import type { LogLine } from '../terminal.js';

const MAX_LINES = 1000;
const MAX_LINE_LENGTH = 500;

/** What this run of the host did with one account. */
export class AccountLog {
  readonly lines: LogLine[] = [];

  constructor(private readonly log: Logger) {}

  /** A line that repeats the last is left out, so that a failing poll cannot crowd out the rest. */
  note(whole: string): void {
    const text = whole.slice(0, MAX_LINE_LENGTH);
    if (text === this.lines.at(-1)?.text) return;
    if (this.lines.push({ atMs: Clock.nowMs(), source: 'host', text }) > MAX_LINES) this.lines.shift();
    this.log.debug(text);
  }
}

/** The last `count`, oldest first. A broker's text must not be able to steer the reader's console. */
export function formatLog(lines: readonly LogLine[], count: number): string[] {
  const latest = lines.toSorted((a, b) => a.atMs - b.atMs).slice(-count);
  return latest.map(({ atMs, source, text }) => {
    const printable = text.slice(0, MAX_LINE_LENGTH).replace(/\p{Cc}/gu, ' ');
    return `${new Date(atMs).toJSON()} ${source}: ${printable}`;
  });
}
