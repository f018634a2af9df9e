import { accountsIn, noteOf, settingsIn, type Naming, type Wordings } from './wording.js';

const LABELS = {
  maxAgeS: 'age limit in seconds',
  quota: 'entries a minute',
  notify: 'notifications',
  repeatWindowS: 'repeat window in seconds',
};

const LAPSES: Record<string, string | undefined> = {
  bounded: 'now has a budget',
  demoted: 'may no longer trade',
  ended: 'has lost its access',
};

interface Target {
  account: string;
  shortName?: string | null;
  enabled?: boolean;
  settings?: object;
}

const targetNote = ({ shortName, enabled, settings }: Target) =>
  noteOf(...settingsIn({ shortName, enabled, ...settings }, LABELS));

const accountsNote = (accounts: string[] | undefined, naming: Naming) =>
  accounts?.length ? `For ${accountsIn(accounts, naming)}.` : undefined;

export const HOOKS = {
  'hook.create': ({ accounts }: { accounts: string[] }, naming) => ({
    did: `created ${naming.subject}`,
    note: accountsNote(accounts, naming),
  }),
  'hook.update': (settings: object, { subject }) => ({
    did: `changed ${subject}`,
    note: noteOf(...settingsIn(settings, LABELS)),
  }),
  'hook.delete': (_, { subject }) => `deleted ${subject}`,
  'hook.pause': (_, { subject }) => `paused ${subject}`,
  'hook.halt': () => 'was halted by an alert',
  'hook.resume': (_, { subject, isOwn }) => (isOwn ? 'was resumed by an alert' : `resumed ${subject}`),
  'hook.rotate': (_, { subject }) => `gave ${subject} a new URL`,
  'hook.reveal': (_, { subject }) => `looked at the URL of ${subject}`,
  'hook.keep_url': (_, { subject }) => `kept the URL of ${subject}, which ends its suspension`,
  'hook.suspend': ({ holder, lapse }: { holder: string; lapse: string }, { subject, named }) => ({
    did: `suspended ${subject}`,
    note: `Its URL is known to ${named(holder)}, which ${LAPSES[lapse] ?? 'has lost its access'}.`,
  }),
  'hook.resend': ({ accounts }: { accounts?: string[] }, naming) => ({
    did: `resent an alert of ${naming.subject}`,
    note: accountsNote(accounts, naming),
  }),
  'hook.target_add': (target: Target, { subject, named }) => ({
    did: `added ${named(target.account)} to ${subject}`,
    note: targetNote(target),
  }),
  'hook.target_update': (target: Target, { subject, named }) => ({
    did: `changed how ${subject} trades ${named(target.account)}`,
    note: targetNote(target),
  }),
  'hook.target_remove': ({ account }: Target, { subject, named }) => `took ${named(account)} off ${subject}`,
  'managed_stops.release': ({ position, symbol }: { position: string; symbol: string }, { subject }) =>
    `released the managed stops of ${symbol} position ${position} on ${subject}`,
  'lane.release': ({ hook, symbol, tag }: { hook: string; symbol: string; tag: string }, { subject, named }) => ({
    did: `released the ${symbol} positions of ${named(hook)} on ${subject}`,
    note: noteOf(tag && `tag "${tag}"`),
  }),
} satisfies Wordings;
