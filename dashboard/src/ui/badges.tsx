import { Badge, Text } from '@mantine/core';
import type { Schemas } from '../api/client';
import { signedMoney, words } from './format';

const TONES = {
  teal: 'admitted connected completed placed executed done active accepted ok buy reachable',
  yellow: 'starting pending unknown partial queued running paused halted suspended settling warning draining',
  red: 'disconnected unreachable auth_failed server_not_found login_unknown refused rejected not_sent not_executed failed overdue disqualified flagged sell',
};

export function toneOf(state: string): string {
  return Object.entries(TONES).find(([, states]) => states.split(' ').includes(state))?.[0] ?? 'gray';
}

export function State({ of }: { of: string }) {
  return <Badge color={toneOf(of)}>{words(of)}</Badge>;
}

type Kind = Pick<Schemas['AccountView'], 'driver'> & Partial<Pick<Schemas['AccountView'], 'trade_mode'>>;

/** Until its broker says otherwise, an MT5 account may hold real money. */
export function moneyKind({ driver, trade_mode }: Kind): string {
  if (driver === 'paper') return 'Paper';
  if (!trade_mode) return 'Maybe real money';
  return trade_mode === 'real' ? 'Real money' : 'Demo';
}

export function MoneyKind({ account }: { account: Kind }) {
  const kind = moneyKind(account);
  if (kind === 'Paper' || kind === 'Demo') return <Badge color={kind === 'Demo' ? 'blue' : 'gray'}>{kind}</Badge>;
  return (
    <Badge color="red" variant="filled" tt="uppercase">
      {kind}
    </Badge>
  );
}

export function Profit({ amount, currency }: { amount: number | null | undefined; currency?: string | null }) {
  const sign = Math.sign(Math.round((amount ?? 0) * 100));
  return (
    <Text span inherit c={sign === 0 ? undefined : sign > 0 ? 'var(--gain)' : 'var(--loss)'}>
      {signedMoney(amount, currency)}
    </Text>
  );
}
