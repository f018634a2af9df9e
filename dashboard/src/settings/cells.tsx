/** Table cells that the settings pages share. */
import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { budgetInWords, scopesInWords } from '../../../src/wording/access';
import { capitalized, counted } from '../../../src/wording/for-person';
import { toolsetsInWords } from '../../../src/wording/toolsets';
import type { Schemas } from '../api/client';
import { useNames } from '../api/names';
import { State } from '../ui/badges';
import { moment } from '../ui/format';
import './settings.css';

const MOST_ACCOUNTS_NAMED = 3;

export function TwoLines({ children, below }: { children: ReactNode; below: ReactNode }) {
  return (
    <div className="two-lines">
      {children}
      {below && (
        <Text size="xs" c="dimmed">
          {below}
        </Text>
      )}
    </div>
  );
}

type Credential = Pick<Schemas['ApiKey'], 'scopes' | 'scopes_now' | 'accounts' | 'paper_only' | 'budget' | 'toolsets'>;

/** What a key or an app can do at this moment, which is less than it was given if its holder has been demoted. */
export function Permissions({
  of: { scopes, scopes_now, accounts, paper_only, budget, toolsets },
}: {
  of: Credential;
}) {
  const named = accounts?.slice(0, MOST_ACCOUNTS_NAMED) ?? [];
  const names = useNames(named);
  const others = (accounts?.length ?? 0) - named.length;
  const lost = scopes.filter((scope) => !scopes_now.includes(scope));
  const only = named.map((id) => names.get(id)?.name ?? 'a removed account').join(', ');
  const bounds = [
    paper_only && 'paper accounts only',
    accounts && `only ${only}${others > 0 ? ` and ${counted(others, 'more account')}` : ''}`,
    ...budgetInWords(budget),
    toolsetsInWords(toolsets),
  ].filter(Boolean);
  return (
    <TwoLines below={capitalized(bounds.join(' · '))}>
      {capitalized(scopesInWords(scopes_now) || 'nothing')}
      {lost.length > 0 && (
        <Text size="xs" c="var(--loss)">
          It cannot {scopesInWords(lost, 'or')} while its holder is only a member.
        </Text>
      )}
    </TwoLines>
  );
}

export function KeyName({ name, ending }: { name: ReactNode; ending: string }) {
  return <TwoLines below={`Ends\u00a0in\u00a0${ending}`}>{name}</TwoLines>;
}

type Key = Pick<Schemas['ApiKey'], 'status' | 'expires_at' | 'last_used_at'>;

export function KeyStatus({ of: { status, expires_at, last_used_at } }: { of: Key }) {
  const use = last_used_at ? `Last used ${moment(last_used_at)}.` : 'Never used.';
  const end = status === 'active' && expires_at ? ` Expires ${moment(expires_at)}.` : '';
  return (
    <TwoLines below={use + end}>
      <State of={status} />
    </TwoLines>
  );
}

/** Those that have ended come last. */
export const activeFirst = <Listed extends Key>(keys: Listed[]) => [
  ...keys.filter(({ status }) => status === 'active'),
  ...keys.filter(({ status }) => status !== 'active'),
];
