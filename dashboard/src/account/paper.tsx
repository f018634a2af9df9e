import { FAULT_KINDS } from '../../../src/protocol/paper';
import { api, at, type BodyOf, http } from '../api/client';
import { Action } from '../ui/form';
import { words } from '../ui/format';
import { Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';
import { ChargeSwap, MoveMoney, TradeByHand } from './paper-actions';

export function Paper() {
  const { here, path } = useAccount();
  const paper = api.useQuery('get', '/v1/accounts/{account}/paper', here);
  const hold = (
    <Action<BodyOf<'hold_paper_price'> & { symbol: string }, unknown>
      label="Hold a price"
      needs="manage"
      fields={[
        { name: 'symbol', label: 'Symbol', required: true },
        { name: 'bid', label: 'Bid', kind: 'price', required: true, half: true },
        { name: 'ask', label: 'Ask', kind: 'price', required: true, half: true },
      ]}
      send={({ symbol, ...body }) =>
        http.PUT('/v1/accounts/{account}/paper/prices/{symbol}', { ...at({ ...path, symbol }), body })
      }
    />
  );
  const faults = (
    <>
      <Action
        label="Clear faults"
        needs="manage"
        send={() => http.DELETE('/v1/accounts/{account}/paper/faults', here)}
      />
      <Action<BodyOf<'add_paper_fault'>, unknown>
        label="Add a fault"
        needs="manage"
        fields={[
          { name: 'kind', label: 'Kind', options: FAULT_KINDS, required: true },
          { name: 'count', label: 'How many times', kind: 'number', half: true },
          { name: 'ms', label: 'For how many ms', kind: 'number', half: true },
        ]}
        send={(body) => http.POST('/v1/accounts/{account}/paper/faults', { ...here, body })}
      />
    </>
  );
  return (
    <Loaded query={paper}>
      {(read) => (
        <>
          <Section title="Held prices" actions={hold}>
            <Rows
              rows={read.held_prices}
              id={({ symbol }) => symbol}
              empty="Every price walks at random. Hold one to set off a stop or a pending order."
              columns={{ Symbol: ({ symbol }) => symbol, Bid: ({ bid }) => bid, Ask: ({ ask }) => ask }}
              actions={({ symbol }) => (
                <Action
                  label="Release"
                  title={`Let ${symbol} move again`}
                  needs="manage"
                  send={() => http.DELETE('/v1/accounts/{account}/paper/prices/{symbol}', at({ ...path, symbol }))}
                />
              )}
            />
          </Section>
          <Section
            title="At the broker"
            actions={
              <>
                <MoveMoney />
                <ChargeSwap />
                <TradeByHand />
              </>
            }
          >
            <Hint>See how your limits and strategies cope with what happens without Fillgate.</Hint>
          </Section>
          <Section title="Faults" actions={faults}>
            <Rows
              rows={read.faults.map((fault, index) => ({ ...fault, index }))}
              id={({ index }) => index}
              empty="The broker behaves. Add a fault to see how your program copes with a timeout or a requote."
              columns={{
                Kind: ({ kind }) => words(kind),
                'Times left': ({ count }) => count,
                Milliseconds: ({ ms }) => ms,
              }}
            />
          </Section>
        </>
      )}
    </Loaded>
  );
}
