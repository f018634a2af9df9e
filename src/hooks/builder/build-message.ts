import { FIELDS_OF } from '../messages/fillgate-names.js';
import { unreadableOf } from '../messages/message.js';
import { readMessage } from '../messages/read-message.js';
import type { BuilderChoices, BuiltMessage } from './builder.dto.js';
import { draftOf, type Draft } from './draft.js';
import { fillWithSamples, placeholdersIn, toTemplate } from './placeholders.js';
import { warningsOf } from './warnings.js';

/** `newSrc` is used where the choices have no `src`. */
export function buildMessage(choices: BuilderChoices, newSrc: string): BuiltMessage {
  const draft = draftOf(choices, choices.src?.length ? choices.src : newSrc);
  return { message: toTemplate(draft.fields), problems: problemsOf(draft), warnings: warningsOf(choices, draft) };
}

/**
 * It asks the reader that hooks use, so the two cannot disagree. It stops at its first problem, so it is shown each
 * field by itself, in a message that is otherwise sound.
 */
function problemsOf({ action, fields, inStrategy }: Draft): string[] {
  const judge = (message: object) => {
    const reading = readMessage(fillWithSamples(toTemplate(message), inStrategy), {
      format: 'fillgate',
      units: {},
      strict: true,
    });
    const problem = 'problem' in reading ? reading.problem : unreadableOf(reading.message);
    return problem === undefined ? [] : [problem];
  };
  const stop = 'sl' in fields || action === 'modify' ? { sl: { pips: 1 } } : {};
  const sound = Object.entries({ symbol: 'EURUSD', side: 'buy', position: 'long', ...stop });
  const base = { action, ...Object.fromEntries(sound.filter(([name]) => FIELDS_OF[action].includes(name))) };

  // The sample for a placeholder is the number 1, which is no time.
  const isTimeFilledIn = typeof fields.close_at === 'string' && placeholdersIn(fields.close_at).length > 0;
  const judged: Draft['fields'] = isTimeFilledIn ? { ...fields, close_at: '21:00 UTC' } : fields;
  const { event_id: _derived, ...chosen } = judged;
  const problems = Object.entries(chosen).flatMap(([name, value]) => judge({ ...base, [name]: value }));
  if (placeholdersIn(String(fields.src)).length > 0) problems.push('`src` cannot hold a placeholder.');
  return problems.length > 0 ? [...new Set(problems)] : judge(judged);
}
