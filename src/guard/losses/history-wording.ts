/** What a trader is told about a record that is built from history. */
import type { HistoryFault, Limits, LossRecord } from '../../trading/limits.js';
import { cents } from './amounts.js';
import { trailOf } from './drawdown.js';

export function describeHistoryFault({ initial_balance = 0, started_at }: Limits, fault?: HistoryFault): string {
  switch (fault?.kind) {
    case undefined:
      return "The account's history has not been read yet. Fillgate keeps trying.";
    case 'incomplete':
      return "The account's deals do not add up to its balance, so part of its history is missing. Fillgate keeps trying.";
    case 'too_long':
      return "The account's history has too many deals to read. Set when the challenge began, or leave out the initial balance.";
    case 'reset':
      return `A deposit brought the balance back to ${cents(initial_balance)} at ${new Date(fault.atMs).toISOString()}, as when a challenge is reset. Set that time as the challenge's start.`;
    case 'other_start':
      return (
        `By its history the account had ${cents(fault.balance)} before its first trade${started_at ? ' since the start that is set' : ''}, ` +
        `and not the initial balance of ${cents(initial_balance)}. Correct that, or set when the challenge began.`
      );
  }
}

export function describeUnread(limits: Limits, { historyFault }: LossRecord): string {
  return `${describeHistoryFault(limits, historyFault)} Meanwhile the floors may be too low, and a limit that needs the history bars entries.`;
}

export function caveatsOf(limits: Limits, { drawdown, tally }: LossRecord): string[] {
  const isPeakUnseen = drawdown?.hasUnseenPast && trailOf(limits) === 'equity' && !limits.max_drawdown?.highest;
  const unknownDays = tally?.profitable?.unknown ?? 0;
  return [
    isPeakUnseen &&
      'History does not show the highest equity from before the limit was set, so the highest balance stands in for it. ' +
        "If the firm shows a higher figure, set it as the drawdown's highest.",
    unknownDays > 0 &&
      `${unknownDays} of the profitable days ended with a position open while Fillgate was not watching. The firm may count ` +
        'them, and Fillgate does not.',
  ].filter((caveat) => typeof caveat === 'string');
}
