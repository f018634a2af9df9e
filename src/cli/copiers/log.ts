/** A copier's log: each of the leader's trades, and what became of it on each follower. */
import type { CopyLogEntry, CopyOutcome } from '../../copier/compare/copy-log.dto.js';
import { counted, inUtc } from '../../wording/for-person.js';
import type { Operator } from '../runtime/operator.js';
import { print, printable, tell, type OutputOptions } from '../runtime/output.js';
import { rewording, type Reword } from '../runtime/rewording.js';
import { onlyFollower } from './settings.js';

type LogFlags = OutputOptions & Partial<Record<'follower' | 'before' | 'limit', string>>;

export const OUTCOMES: Record<CopyOutcome['state'], string> = {
  queued: 'waiting',
  running: 'on its way',
  unknown: 'outcome not known yet',
  done: 'done',
  nothing_to_do: 'nothing to do',
  refused: 'not done',
  failed: 'failed',
  partial: 'done in part',
};

export async function showLog(operator: Operator, named: string, flags: LogFlags): Promise<void> {
  const copier = await operator.call('get_copier', { copier: named });
  const follower = await onlyFollower(operator, copier, flags.follower);
  const { before, limit } = flags;
  const page = await operator.call('list_copies', { copier: copier.id, follower, before, limit });
  const reword = await rewording(
    operator,
    page.items.flatMap(({ copies }) => copies.map(({ message }) => message)),
  );
  print(flags, page, page.items.map((entry) => entryText(entry, reword)).join('\n') || 'Nothing is in the log.');
  if (page.next && !flags.json) tell(`For older entries, add --before ${page.next}`);
}

function entryText({ at, summary, skipped, copies }: CopyLogEntry, reword: Reword): string {
  const outcomes = copies.map((copy) => {
    const sentences = [`${OUTCOMES[copy.state]}.`, reword(copy.message), ...figuresOf(copy)];
    return `  ${copy.name ?? 'A removed account'}: ${sentences.join(' ')}`;
  });
  const lines = [`${inUtc(new Date(at))}  ${summary}`, ...(skipped ? [`  Not copied. ${skipped}`] : []), ...outcomes];
  return lines.map(printable).join('\n');
}

function figuresOf({ delay_ms: delayMs, slippage, slippage_pips: pips }: CopyOutcome): string[] {
  const delay = delayMs === null ? [] : [`Delay ${delayMs} ms.`];
  if (slippage === null) return delay;
  if (slippage === 0) return [...delay, 'No slippage.'];
  const distance = pips ? counted(Math.abs(pips), 'pip') : Math.abs(slippage);
  return [...delay, `Slippage ${distance} ${slippage > 0 ? 'against it' : 'in its favour'}.`];
}
