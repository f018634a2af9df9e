/** Keeps what a model reads from sending it to a tool that its toolsets leave out. Pure. */
import { isRecord } from '../platform/api/validate.js';

/** By the name of each tool that is not listed: the listed tool that does its job, if one does. */
export type HiddenTools = ReadonlyMap<string, string | undefined>;

/** A user's own words are in quotes, and stay as they are. */
const QUOTED_OR_NAME = /"[^"]*"|\b[a-z]+(?:_[a-z]+)+\b/g;
const MESSAGE_FIELDS = ['message', 'detail'];

/** A description refers to another tool in a sentence of its own, which is left out. */
export function describeWithout(description: string, hidden: HiddenTools): string {
  const namesHidden = (sentence: string) => sentence.match(QUOTED_OR_NAME)?.some((word) => hidden.has(word));
  return description
    .split(/(?<=\.) /)
    .filter((sentence) => !namesHidden(sentence))
    .join(' ');
}

/** A message may have its only fact beside a tool's name, so there the name is replaced and the sentence stays. */
export function answerWithout(value: unknown, hidden: HiddenTools): unknown {
  if (Array.isArray(value)) return value.map((item) => answerWithout(item, hidden));
  if (!isRecord(value) || value instanceof Date) return value;
  const reworded = Object.entries(value).map(([field, inner]) => {
    if (typeof inner !== 'string') return [field, answerWithout(inner, hidden)];
    if (field === 'tool' && hidden.has(inner)) return [field, hidden.get(inner)];
    return [field, MESSAGE_FIELDS.includes(field) ? messageWithout(inner, hidden) : inner];
  });
  return Object.fromEntries(reworded);
}

function messageWithout(message: string, hidden: HiddenTools): string {
  return message.replace(QUOTED_OR_NAME, (word, index: number) => {
    if (!hidden.has(word)) return word;
    return hidden.get(word) ?? (/(^|\. )$/.test(message.slice(0, index)) ? 'The dashboard' : 'the dashboard');
  });
}
