import { Group, Stack, Text } from '@mantine/core';
import { counted } from '../../../src/wording/for-person';
import { http, type Schemas } from '../api/client';
import { useNames } from '../api/names';
import { Action } from '../ui/form';
import { Named } from '../ui/sentence';
import { useAccount } from './context';
import { usePriceWriter, type WritePrice } from './prices';

export type ManagedStop = Schemas['Owned']['managed_stops'][number];

function rulesOf({ trailing, break_even, ladder }: ManagedStop, write: WritePrice): string[] {
  const rules: string[] = [];
  if (trailing) {
    const { distance, unit, start } = trailing;
    const behind = { percent: `${distance}%`, distance: write(distance), pips: counted(distance, 'pip') }[
      unit ?? 'pips'
    ];
    rules.push(`Trails by ${behind}${start ? ` from +${counted(start, 'pip')}` : ''}`);
  }
  if (break_even) {
    const { trigger, offset } = break_even;
    rules.push(`Break-even at +${counted(trigger, 'pip')}${offset ? `, keeping ${counted(offset, 'pip')}` : ''}`);
  }
  return [...rules, ...ladder.map(({ price, part }) => `Closes ${part}% at ${write(price)}`)];
}

function Rules({ stops, symbol }: { stops: ManagedStop[]; symbol: string }) {
  const write = usePriceWriter(useAccount().account.id, symbol);
  return stops.map((stop) => (
    <div key={`${stop.hook} ${stop.tag ?? ''}`}>
      <Text size="sm">{rulesOf(stop, write).join(' · ')}</Text>
      <Text size="xs" c="dimmed" className="wrap">
        Managed by Fillgate for <Named id={stop.hook} />
      </Text>
    </div>
  ));
}

/** A netted position has one of `stops` for each lane that holds a part of it. */
export function ManagedStops({ position, stops }: { position: Schemas['PositionView']; stops: ManagedStop[] }) {
  const { here, named } = useAccount();
  const { identifier, type, volume, symbol, sl } = position;
  const hooks = useNames(stops.map(({ hook }) => hook));
  const hasHook = stops.some(({ hook }) => hooks.get(hook)?.gone === false);
  return (
    <Group justify="space-between" wrap="nowrap" w="100%" ta="left" p="xs" bdrs="sm" bg="var(--page)">
      <Stack gap={4}>
        <Rules stops={stops} symbol={symbol} />
      </Stack>
      <Action
        label="Release"
        title={`Release the managed stops of ${type} ${volume} ${symbol} on ${named}`}
        needs="manage"
        button={{ flex: 'none' }}
        send={() =>
          http.POST('/v1/accounts/{account}/owned/release-stops', { ...here, body: { position: identifier } })
        }
      >
        <Rules stops={stops} symbol={symbol} />
        <Text size="sm">
          Fillgate stops doing this. The position stays open{' '}
          {sl ? 'with the stop loss that it has now' : 'without a stop loss'}
          {hasHook && ', and alerts can still close it'}.
        </Text>
      </Action>
    </Group>
  );
}
