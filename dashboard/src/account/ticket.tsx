import { Box, Button, Modal, SimpleGrid, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Side } from '../../../src/trading/vocabulary';
import { counted } from '../../../src/wording/for-person';
import { api, at, Refusal, type Schemas } from '../api/client';
import { Failure } from '../ui/failure';
import { bodyFrom, placeProblems, shown, type Typed, typedFrom } from '../ui/fields';
import { Inputs } from '../ui/inputs';
import { Hint } from '../ui/layout';
import { useAccount } from './context';
import { type Draft, sideFitting } from './draft';
import { Estimate } from './estimate';
import { pipsGained } from './levels';
import { Review, review } from './review';
import { ticketFields, withChange } from './ticket-fields';
import { WholeTradeButton } from './whole-trade';

interface Props {
  symbol: Schemas['SymbolView'];
  /** The symbol box holds something else at the moment. */
  isPicking: boolean;
}

export function Ticket({ symbol, isPicking }: Props) {
  const { account, path, named } = useAccount();
  const market = { account: account.id, symbol };
  const quote = api.useQuery(
    'get',
    '/v1/accounts/{account}/symbols/{symbol}/tick',
    at({ ...path, symbol: symbol.name }),
    { refetchInterval: 1000 },
  );
  const tick = quote.isError ? undefined : quote.data;
  const [typed, setTyped] = useState(() => typedFrom(ticketFields({}), { size: symbol.volume_min }));
  const [tried, setTried] = useState(false);
  const fields = ticketFields(typed);
  const { body, problems } = bodyFrom(fields, typed);
  const draft = Object.keys(problems).length === 0 ? (body as Partial<Draft> as Draft) : undefined;
  const reviewed = useMutation({
    mutationFn: (asked: { draft: Draft; side: Side }) =>
      review({ ...asked, market, marginMode: account.live?.margin_mode }),
  });
  const told = reviewed.error instanceof Refusal ? reviewed.error.details.problems : undefined;
  const { atFields, elsewhere } = placeProblems(shown(fields, typed), told ?? []);

  const edit = (change: Typed) => {
    setTyped(withChange(typed, change));
    reviewed.reset();
  };

  const sideButton = (side: Side) => (
    <Button
      h={56}
      color={side === 'buy' ? 'teal' : 'red'}
      disabled={isPicking}
      loading={reviewed.isPending && reviewed.variables.side === side}
      onClick={() => {
        setTried(true);
        if (draft && !reviewed.isPending) reviewed.mutate({ draft, side });
      }}
    >
      <span>
        {side === 'buy' ? 'Buy' : 'Sell'} {typed.kind !== 'market' && typed.kind}{' '}
        <Text span display="block" size="lg" fw={700} lh={1.2}>
          {(typed.kind === 'market' ? tick?.[side === 'buy' ? 'ask' : 'bid'] : draft?.price)?.toFixed(symbol.digits) ??
            '–'}
        </Text>
      </span>
    </Button>
  );

  return (
    <>
      <Inputs fields={fields} typed={typed} problems={{ ...atFields, ...(tried && problems) }} onChange={edit} />
      {/* Its height is kept, so that the buttons do not move under a finger. */}
      <Box mih={62} role="group" aria-label="Estimate">
        {draft && tick && !told && <Estimate market={market} draft={draft} side={sideFitting(draft, tick.bid)} />}
      </Box>
      <SimpleGrid cols={2} spacing="sm">
        {sideButton('sell')}
        {sideButton('buy')}
      </SimpleGrid>
      <Hint>
        {tick
          ? `Spread: ${counted(pipsGained('buy', tick.bid, tick.ask, symbol), 'pip')}. A review comes first.`
          : 'No price at the moment'}
      </Hint>
      <WholeTradeButton symbol={symbol.name} begun={typed} disabled={isPicking} />
      {reviewed.error && !told && <Failure error={reviewed.error} />}
      {elsewhere.length > 0 && <Failure error={{ message: elsewhere.join(' ') }} />}
      <Modal
        opened={reviewed.isSuccess}
        onClose={reviewed.reset}
        title={`Order on ${named}`}
        closeOnClickOutside={false}
      >
        {reviewed.data && <Review first={reviewed.data} onDone={reviewed.reset} />}
      </Modal>
    </>
  );
}
