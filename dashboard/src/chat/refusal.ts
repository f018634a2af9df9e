import { capitalized } from '../../../src/wording/for-person';
import { termFor } from '../../../src/wording/terms';
import type { Schemas } from '../api/client';
import { words } from '../ui/format';
import { el, notice } from './elements';
import type { Envelope } from './host';
import { sentence } from './words';

/** After a failure of the gateway's own, a trade may still have gone through, so that is not called a refusal. */
export function refusal({ status, body }: Envelope, input: Record<string, unknown>) {
  const { error, message = '', problems = [] } = (body ?? {}) as Partial<Schemas['ErrorBody']>;
  const named = problems.reduce(
    (text, { field }) => text.replace(`${field} `, () => `${nameOf(field, input)} `),
    message,
  );
  const [tone, title] = status >= 500 ? (['warning', 'No clear answer'] as const) : (['bad', 'Refused'] as const);
  const said = capitalized(sentence(named));
  // Such as a field that a model made up. The model reads the answer and puts that right.
  const isForModel = error === 'invalid_request' && /_/.test(said.replace(/"[^"]*"/g, ''));
  const why = said && !isForModel ? said : status < 500 && 'Fillgate could not use what the chat app sent.';
  return notice(tone, el('h1', '', title), el('p', '', why));
}

/** What a person calls a field such as `tp.0.pips`. One of `accounts` is called what the model called it. */
function nameOf(field: string, { accounts }: Record<string, unknown>): string {
  const [first, index] = field.split('.');
  const account: unknown = first === 'accounts' && [accounts].flat()[Number(index)];
  return typeof account === 'string' ? `"${account}"` : (termFor(field) ?? words(field).replaceAll('.', ' '));
}
