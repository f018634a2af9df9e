import { accountsIn, noteOf, settingsIn, type Wordings } from './wording.js';

const LABELS = { maxAgeS: 'age limit in seconds', maxMove: 'price move', excludeSymbols: 'never' };

const ENDINGS: Record<string, string | undefined> = {
  follow: 'Open copies close with the leader.',
  close: 'Open copies are closed.',
  leave: 'Open copies are left open.',
};

const OBJECTIONS: Record<string, string | undefined> = {
  copy_in: 'its limits forbid copying to it',
  copy_out: "the leader's limits forbid copying from it",
  paper_leader: 'the leader is a paper account',
};

interface OfFollower {
  account: string;
}

const settingsNote = (settings: object) => noteOf(...settingsIn(settings, LABELS));

export const COPIERS = {
  'copier.create': ({ leader, accounts }: { leader: string; accounts: string[] }, naming) => ({
    did: `created ${naming.subject}`,
    note: `From ${naming.named(leader)} to ${accountsIn(accounts, naming)}.`,
  }),
  'copier.update': (settings: object, { subject }) => ({ did: `changed ${subject}`, note: settingsNote(settings) }),
  'copier.pause': (_, { subject }) => `paused ${subject}`,
  'copier.resume': (_, { subject }) => `resumed ${subject}`,
  'copier.suspend': ({ maker }: { maker: string }, { subject, named }) => ({
    did: `suspended ${subject}`,
    note: `It was made or widened by ${named(maker)}, which may no longer do that.`,
  }),
  'copier.delete': ({ copies = '' }: { copies?: string }, { subject }) => ({
    did: `deleted ${subject}`,
    note: ENDINGS[copies],
  }),
  'copier.align': ({ accounts, orders }: { accounts: string[]; orders: number }, naming) => ({
    did: `had followers of ${naming.subject} brought into line`,
    note: `${orders} reviewed ${orders === 1 ? 'order' : 'orders'}, for ${accountsIn(accounts, naming)}.`,
  }),
  'copier.follower_add': ({ account, ...settings }: OfFollower, { subject, named }) => ({
    did: `added ${named(account)} to ${subject}`,
    note: settingsNote(settings),
  }),
  'copier.follower_update': ({ account, ...settings }: OfFollower, { subject, named }) => ({
    did: `changed how ${named(account)} follows ${subject}`,
    note: settingsNote(settings),
  }),
  'copier.follower_confirm': ({ account, objections }: OfFollower & { objections: string[] }, { subject, named }) => ({
    did: `confirmed that ${named(account)} may follow ${subject}`,
    note: noteOf(...objections.map((objection) => OBJECTIONS[objection])),
  }),
  'copier.follower_remove': ({ account, copies = '' }: OfFollower & { copies?: string }, { subject, named }) => ({
    did: `took ${named(account)} off ${subject}`,
    note: ENDINGS[copies],
  }),
} satisfies Wordings;
