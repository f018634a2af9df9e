/** Copiers and their settings, as text for a person. */
import type { CopierView, FollowerView } from '../../copier/copier.views.js';
import { counted } from '../../wording/for-person.js';
import { facts, table } from '../runtime/output.js';

const STATUSES: Record<CopierView['status'] | FollowerView['status'], string> = {
  active: 'active',
  paused: 'paused, only closes',
  suspended: 'suspended, only closes',
  unconfirmed: 'waits to be confirmed',
  ending: 'ending, only closes',
};

const MAX_FOLLOWERS_NAMED = 3;

export function copiersTable(copiers: CopierView[]): string {
  return table(
    copiers,
    {
      NAME: ({ name }) => name,
      STATUS: ({ status }) => STATUSES[status],
      LEADER: (copier) => copier.leader_name,
      FOLLOWERS: ({ followers }) =>
        followers.length > MAX_FOLLOWERS_NAMED
          ? counted(followers.length, 'account')
          : followers.map(({ name }) => name).join(', ') || 'none',
    },
    'There are no copiers. `fillgate copiers create` makes one.',
  );
}

export function copierText(copier: CopierView): string {
  const { filters, max_move: move } = copier;
  const settings = facts({
    Copier: copier.name,
    Status: STATUSES[copier.status],
    Leader: copier.leader_name,
    'Only symbols': filters.symbols?.join(', '),
    'Never symbols': filters.exclude_symbols?.join(', '),
    'Only side': filters.side,
    'Only magics': filters.magics?.join(', '),
    'Only sources': filters.sources?.join(', '),
    'Age limit': `${copier.max_age_s} s`,
    'Price limit': move ? (move.unit === 'pips' ? counted(move.value, 'pip') : `${move.value}%`) : 'none',
  });
  const followers = table(
    copier.followers,
    {
      FOLLOWER: ({ name }) => name,
      STATUS: ({ status }) => STATUSES[status],
      SIZE: sizingText,
      'AT MOST': (follower) => counted(follower.max_lots, 'lot'),
      SIDE: ({ reverse }) => (reverse ? 'reversed' : 'same'),
      'STOP AND TARGET': (follower) => (follower.copy_levels ? 'copied' : 'not copied'),
    },
    'It has no followers.',
  );
  return `${settings}\n\n${followers}`;
}

function sizingText({ sizing: { mode, multiplier } }: FollowerView): string {
  if (mode === 'fixed') return `${counted(multiplier, 'lot')} each`;
  if (mode === 'risk') return `${multiplier}% at risk`;
  return `by ${mode} x ${multiplier}`;
}

/** What keeps the copier or one of its followers from copying. */
export function remarksOn({ name, suspension, warnings, followers }: CopierView): { about: string; message: string }[] {
  const own = suspension ? [`It is suspended. ${suspension} See \`fillgate copiers resume\`.`, ...warnings] : warnings;
  return [{ name, warnings: own }, ...followers].flatMap((party) =>
    party.warnings.map((message) => ({ about: party.name, message })),
  );
}
