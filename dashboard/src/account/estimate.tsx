import { Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import type { Side } from '../../../src/trading/vocabulary';
import { counted } from '../../../src/wording/for-person';
import { Hint } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { type Draft, type Market, orderFrom } from './draft';
import { Result } from './level-result';
import { LEVEL_KINDS, pipsGained } from './levels';
import { profitAt } from './profit';

const TYPING_PAUSE_MS = 250;
const REFRESH_MS = 3000;

async function estimate(market: Market, draft: Draft, side: Side) {
  const { order, entry } = await orderFrom(market, draft, side);
  const trade = { ...order, side, entry };
  const results = LEVEL_KINDS.flatMap((kind) => {
    const price = order[kind];
    if (price === undefined) return [];
    const pips = pipsGained(side, entry, price, market.symbol);
    return profitAt(market.account, trade, price).then(({ net }) => ({ kind, net, pips }));
  });
  return { lots: order.volume, results: await Promise.all(results) };
}

/** What the ticket's order stands to lose and to make. Without a `side`, a buy and a sell come to much the same. */
export function Estimate({ market, draft, side }: { market: Market; draft: Draft; side: Side | undefined }) {
  const asked = JSON.stringify([market.account, market.symbol.name, draft, side]);
  const [settled] = useDebouncedValue(asked, TYPING_PAUSE_MS);
  const hasLevels = draft.sl !== undefined || draft.tp !== undefined;
  const { data, error } = useQuery({
    queryKey: ['estimate', asked],
    queryFn: () => estimate(market, draft, side ?? 'buy'),
    enabled: hasLevels && settled === asked,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
  if (!hasLevels) return <Hint>Give a stop loss to see what this can lose.</Hint>;
  if (error) {
    return (
      <Text size="sm" c="var(--loss)">
        <Sentence text={error.message} />
      </Text>
    );
  }
  if (!data) return <Hint>Working it out…</Hint>;
  return (
    <>
      <Text size="xs" c="dimmed">
        {side ? `A ${side}` : 'A buy or sell'} of {counted(data.lots, 'lot')}, with commission
      </Text>
      {data.results.map((result) => (
        <Result key={result.kind} {...result} />
      ))}
    </>
  );
}
