/** What is asked when a copier is deleted, or a follower removed. */
import type { operations } from '../api/schema';
import type { Fields } from '../ui/fields';

export type Ending = NonNullable<operations['delete_copier']['parameters']['query']>;

export const ENDING_FIELDS: Fields<Ending> = [
  {
    name: 'copies',
    label: 'Copies that are still open',
    kind: 'radios',
    required: true,
    options: [
      {
        value: 'follow',
        label: 'Close them when the leader does',
        description: 'They follow the leader to their end.',
      },
      { value: 'close', label: 'Close them now', description: "At the market price. The leader's stay open." },
      { value: 'leave', label: 'Leave them open', description: 'The copier never closes them. That is up to you.' },
    ],
  },
];

export const endingVerb =
  (verb: string) =>
  ({ copies }: Ending) =>
    copies === 'close' ? `${verb} and close copies` : verb;
