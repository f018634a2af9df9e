import { noteOf, type Wordings } from './wording.js';

interface Ruling {
  entry: string;
  reason?: string;
}

const reasonNote = (reason: string | null | undefined) => (reason ? `Their reason: ${reason}` : undefined);

export const COMPETITIONS = {
  'competition.create': (_, { subject }) => `drafted ${subject}`,
  'competition.edit': (_, { subject }) => `edited ${subject}`,
  'competition.delete': (_, { subject }) => `deleted ${subject}`,
  'competition.fund': ({ bankroll }: { bankroll: number }, { subject }) =>
    `set the bankroll of ${subject} to ${bankroll}`,
  'competition.publish': (_, { subject }) => `published ${subject}`,
  'competition.flag': ({ flag }: { flag: string | null }, { subject }) => ({
    did: flag === null ? `took the flag off ${subject}` : `flagged ${subject}`,
    note: reasonNote(flag),
  }),
  'competition.admit': ({ entry, reason }: Ruling, { subject, named }) => ({
    did: `admitted ${named(entry)} to ${subject}`,
    note: reasonNote(reason),
  }),
  'competition.disqualify': ({ entry, reason }: Ruling, { subject, named }) => ({
    did: `disqualified ${named(entry)} from ${subject}`,
    note: reasonNote(reason),
  }),
  'competition.settle': ({ unclosed }: { unclosed: number }, { subject }) => ({
    did: `settled ${subject}`,
    note: noteOf(unclosed > 0 && `positions could not be closed on ${unclosed} of its accounts`),
  }),
} satisfies Wordings;
