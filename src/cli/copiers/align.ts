/** Brings followers into line: a preview, and its orders only on the person's word. */
import type { AlignmentView } from '../../copier/compare/alignment.dto.js';
import { capitalized } from '../../wording/for-person.js';
import { canAsk, confirm } from '../runtime/input.js';
import type { Operator } from '../runtime/operator.js';
import { print, printable, tell, type OutputOptions } from '../runtime/output.js';
import { rewording } from '../runtime/rewording.js';
import { OUTCOMES } from './log.js';
import { onlyFollower, reachCopier } from './settings.js';

type AlignFlags = OutputOptions & { follower?: string; review?: string; yes?: boolean };

export async function align(operator: Operator, named: string, flags: AlignFlags): Promise<void> {
  const copier = await reachCopier(operator, named);
  const follower = await onlyFollower(operator, copier, flags.follower);
  const call = (review?: string) => operator.call('align_copier', { copier: copier.id, follower, review });

  let answer = await call(flags.review);
  // Unlike other questions, this one is not taken as answered in a script, which has not seen the orders.
  if (answer.state === 'preview' && answer.review && (flags.yes ?? canAsk())) {
    if (!flags.yes) {
      for (const line of await linesOf(operator, answer)) tell(line);
      if (!(await confirm('Send these orders?'))) throw new Error('Nothing was sent.');
    }
    answer = await call(answer.review);
  }

  const { state, review, replayed } = answer;
  print(flags, answer, (await linesOf(operator, answer)).join('\n'));
  if (replayed && !flags.json) tell('These orders had been sent before. Nothing more was sent now.');
  if (state === 'preview' && review && !flags.json) tell(`To send them, add --review ${review}`);
  if (['running', 'partial', 'not_done'].includes(state)) process.exitCode = 1;
}

async function linesOf(operator: Operator, { orders, left, message: summary }: AlignmentView): Promise<string[]> {
  const reword = await rewording(operator, [summary, ...[...orders, ...left].flatMap(({ message }) => message ?? [])]);
  return [
    ...orders.flatMap(({ name, summary: order, state, message }) => [
      `${name}: ${order}`,
      ...(state ? [`  ${capitalized(OUTCOMES[state])}. ${reword(message ?? '')}`.trimEnd()] : []),
    ]),
    ...left.map(({ name, symbol, message }) => `${name}: ${symbol ?? 'It'} stays as it is. ${reword(message)}`),
    reword(summary),
  ].map(printable);
}
