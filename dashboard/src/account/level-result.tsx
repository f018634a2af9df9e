import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { money } from '../ui/format';
import { useAccount } from './context';
import { type LevelKind, pipsGained, signedPips } from './levels';
import { useSymbol } from './prices';
import { profitAt, type Trade } from './profit';

/** What a trade makes or loses at its stop or its target, from its entry and after commission. */
export function LevelResult({ kind, price, trade }: { kind: LevelKind; price: number; trade: Trade }) {
  const { account } = useAccount();
  const { symbol, side, entry } = trade;
  const grid = useSymbol(account.id, symbol).data;
  const { data, isPending } = useQuery({
    queryKey: ['profit', account.id, trade, price],
    queryFn: () => profitAt(account.id, trade, price),
  });
  return (
    <Result
      kind={kind}
      net={isPending ? undefined : (data?.net ?? null)}
      pips={grid && pipsGained(side, entry, price, grid)}
    />
  );
}

/** `net` is undefined while it is being worked out, and null if it cannot be. */
export function Result({ kind, net, pips }: { kind: LevelKind; net: number | null | undefined; pips?: number }) {
  const currency = useAccount().account.live?.currency;
  return (
    <Text size="sm">
      {kind === 'sl' ? 'Stop' : 'Target'}
      {pips !== undefined && ` at ${signedPips(pips)}`}
      {net === undefined && ' …'}
      {net === null && ': its result cannot be worked out now.'}
      {typeof net === 'number' && (
        <>
          {net < 0 ? ' loses ' : ' makes '}
          <Text span inherit fw={600} c={net < 0 ? 'var(--loss)' : 'var(--gain)'}>
            {money(Math.abs(net), currency)}
          </Text>
        </>
      )}
    </Text>
  );
}
