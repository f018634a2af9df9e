/** What Fillgate does to a position by itself: showing it, changing it and ending it. */
import { Group, Stack, Text } from '@mantine/core';
import { planInWords } from '../../../src/wording/exit-plan';
import { type BodyOf, http, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { useNames } from '../api/names';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Hint } from '../ui/layout';
import { Named, Sentence } from '../ui/sentence';
import { useAccount } from './context';
import { usePriceWriter } from './prices';
import { type ProtectionBody, protectionChangeWords, protectionFields } from './protection-fields';

type Position = Schemas['PositionView'];
type Plan = Schemas['PositionPlan'];
type Managed = Schemas['ManagedPositions'];

function manage(account: string, subject: string, body: BodyOf<'manage_positions'>) {
  return once(`${account} manage ${subject}`, (header) =>
    http.POST('/v1/accounts/{account}/positions/manage', { params: { path: { account }, header }, body }),
  );
}

function Rules({ plan, symbol }: { plan: Plan; symbol: string }) {
  const price = usePriceWriter(useAccount().account.id, symbol);
  return (
    <div>
      <Text size="sm">{planInWords(plan, { price, time: (time) => moment(time.toISOString()) }).join(' · ')}</Text>
      <Text size="xs" c="dimmed" className="wrap">
        Managed by Fillgate for {plan.by.kind === 'cli' ? 'the command' : <Named id={plan.by.id} />}
      </Text>
    </div>
  );
}

export function PositionPlan({ position, plan }: { position: Position; plan: Plan }) {
  const { here, named } = useAccount();
  const { identifier, type, volume, symbol, sl } = position;
  const hook = plan.by.kind === 'hook' ? plan.by.id : '';
  const hasHook = useNames(hook ? [hook] : []).get(hook)?.gone === false;
  return (
    <Group justify="space-between" wrap="nowrap" w="100%" ta="left" p="xs" bdrs="sm" bg="var(--page)">
      <Rules plan={plan} symbol={symbol} />
      <Action
        label="Release"
        title={`Release the managed stops of ${type} ${volume} ${symbol} on ${named}`}
        needs="manage"
        button={{ flex: 'none' }}
        send={() =>
          http.POST('/v1/accounts/{account}/owned/release-stops', { ...here, body: { position: identifier } })
        }
      >
        <Rules plan={plan} symbol={symbol} />
        <Text size="sm">
          Fillgate stops doing this. The position stays open{' '}
          {sl ? 'with the stop loss that it has now' : 'without a stop loss'}
          {hasHook && ', and alerts can still close it'}.
        </Text>
      </Action>
    </Group>
  );
}

export function ChangePlan({ position }: { position: Position }) {
  const { account, named } = useAccount();
  const { ticket, type, volume, symbol, tp, plan } = position;
  const isHooks = plan?.by.kind === 'hook';
  return (
    <Action<ProtectionBody, Managed>
      label="Plan"
      title={`Plan for ${type} ${volume} ${symbol} on ${named}`}
      verb="Save plan"
      needs="trade"
      disabled={isHooks}
      fields={isHooks ? [] : (protectionFields('change') as Fields<ProtectionBody>)}
      send={(body) => manage(account.id, String(ticket), { positions: [ticket], ...protectionChangeWords(body, tp) })}
    >
      {plan ? <Rules plan={plan} symbol={symbol} /> : <Hint>Fillgate carries this out while you are away.</Hint>}
      {isHooks && <Hint>A position has one plan, and this one is a hook's. Release it to set your own.</Hint>}
    </Action>
  );
}

export function WinnersToBreakEven() {
  const { account, named } = useAccount();
  return (
    <Action<unknown, Managed>
      label="Move winners to break-even"
      title={`Move winners to break-even on ${named}`}
      verb="Move stops"
      needs="trade"
      send={() => manage(account.id, 'winners', { winners: true, break_even: {} })}
      result={(answer) => <Outcomes answer={answer} />}
    >
      The stop of each position that is in profit after its costs moves to where it pays for them. A better stop stays.
    </Action>
  );
}

function Outcomes({ answer: { message, positions } }: { answer: Managed }) {
  if (positions.length === 0) return <Sentence text={message} />;
  return (
    <Stack gap="sm" role="status">
      {positions.map(({ position, symbol, message }) => (
        <div key={position}>
          <Text size="sm" fw={600}>
            {symbol} · Ticket {position}
          </Text>
          <Text size="sm">
            <Sentence text={message} />
          </Text>
        </div>
      ))}
    </Stack>
  );
}
