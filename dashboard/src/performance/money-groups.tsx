/** The gateway reports each currency, and real, demo and paper money, apart. One of them is shown in full at a time. */
import { Text, UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { Hint } from '../ui/layout';
import { useFilter } from '../ui/rows';

type Group = Pick<Schemas['PerformanceReport'], 'money' | 'currency' | 'accounts'>;

const KINDS: Record<NonNullable<Group['money']>, string> = { real: 'Real money', demo: 'Demo', paper: 'Paper' };

export const moneyOf = ({ money, currency }: Group) => (money ? `${KINDS[money]}, ${currency ?? ''}` : '');

export function accountsOf({ accounts }: Group): string {
  return accounts.length > 2 ? counted(accounts.length, 'account') : accounts.map(({ name }) => name).join(' and ');
}

interface Props<Report> {
  groups: Report[];
  /** A group's main figure. */
  headline: (group: Report) => ReactNode;
  children: (chosen: Report) => ReactNode;
}

export function MoneyGroups<Report extends Group>({ groups, headline, children }: Props<Report>) {
  const [named, choose] = useFilter('money');
  // Two brokers can count one currency in different digits, and those accounts are apart too.
  const keyOf = (group: Report) => {
    const twin = groups.filter((each) => moneyOf(each) === moneyOf(group)).indexOf(group);
    return [group.money, group.currency, twin].filter(Boolean).join('-');
  };
  const chosen = groups.find((group) => keyOf(group) === named) ?? groups[0];
  if (!chosen?.money) return <Hint>Nothing is recorded yet. That begins once an account has been connected.</Hint>;
  return (
    <>
      {groups.length > 1 && (
        <div role="group" aria-label="Kinds of money">
          <div className="money-groups">
            {groups.map((group) => (
              <UnstyledButton key={keyOf(group)} aria-pressed={group === chosen} onClick={() => choose(keyOf(group))}>
                <Text size="sm">{moneyOf(group)}</Text>
                <Text fw={600}>{headline(group)}</Text>
                <Text size="xs" c="dimmed" truncate>
                  {accountsOf(group)}
                </Text>
              </UnstyledButton>
            ))}
          </div>
          <Hint>These are never added together. Choose one to see it below.</Hint>
        </div>
      )}
      {children(chosen)}
    </>
  );
}
