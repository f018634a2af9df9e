import type { Budget } from '../../platform/principal.js';
import { budgetInWords, roleInWords, scopesInWords } from '../../wording/access.js';
import { toolsetsInWords, type Toolset } from '../../wording/toolsets.js';
import { accountsIn, noteOf, words, type Naming, type Wordings } from './wording.js';

interface Granted {
  scopes: string[];
  accounts?: string[] | null;
  paperOnly?: boolean;
  budget?: Budget | null;
  toolsets?: Toolset[];
  holder?: string;
}

interface Member {
  email: string;
  role: string;
}

const grantNote = ({ scopes, accounts, paperOnly, budget, toolsets, holder }: Granted, naming: Naming) =>
  noteOf(
    `it may ${scopesInWords(scopes)}`,
    paperOnly && 'paper accounts only',
    accounts && `only ${accountsIn(accounts, naming)}`,
    ...budgetInWords(budget),
    toolsetsInWords(toolsets),
    holder && `held by ${holder}`,
  );

const budgeted = ({ budget }: Pick<Granted, 'budget'>, { subject }: Naming) => ({
  did: `${budget ? 'set' : 'removed'} the budget of ${subject}`,
  note: noteOf(...budgetInWords(budget)),
});

const NEEDS: Record<string, string | undefined> = {
  person: 'Only a person may do that.',
  operator: 'Only an operator may do that.',
  unbounded: 'It is limited to some accounts, or has a budget.',
  mt5: 'It is for paper accounts only.',
};

export const ACCESS = {
  'workspace.create': ({ name, owner }: { name: string; owner: string }) =>
    `created the workspace "${name}", owned by ${owner}`,
  'member.invite': ({ email, role }: Member) => `invited ${email} as ${roleInWords(role)}`,
  'member.uninvite': ({ email }: Member) => `withdrew the invitation of ${email}`,
  'member.join': ({ role }: Member) => `joined as ${roleInWords(role)}`,
  'member.set': ({ email, role }: Member) => `made ${email} ${roleInWords(role)}`,
  'member.remove': ({ email }: Member) => `removed ${email} from the workspace`,
  'key.create': (granted: Granted, naming) => ({ did: `created ${naming.subject}`, note: grantNote(granted, naming) }),
  'key.budget': budgeted,
  'key.revoke': (_, { subject }) => `revoked ${subject}`,
  'connection.create': (granted: Granted, naming) => ({
    did: `connected ${naming.subject}`,
    note: grantNote(granted, naming),
  }),
  'connection.budget': budgeted,
  'connection.revoke': ({ reason }: { reason?: string }, { subject }) => ({
    did: `disconnected ${subject}`,
    note: reason,
  }),
  'scope.refuse': ({ endpoint, lacks }: { endpoint: string; lacks: string }, { subject }) => ({
    did: `tried the action "${words(endpoint.replace(/^admin_/, ''))}"${subject && ` on ${subject}`}, but was not allowed`,
    outcome: 'refused',
    note: NEEDS[lacks] ?? `That takes the permission to ${scopesInWords([lacks])}.`,
  }),
} satisfies Wordings;
