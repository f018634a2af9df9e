import { api, at, type BodyOf, http } from '../api/client';
import { Action } from '../ui/form';
import { Hint, Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';
import { FAULT_WORDS, isCondition } from './fault-words';
import { ChargeSwap, MoveMoney, TradeByHand } from './paper-actions';
import { Price } from './prices';

export function Paper() {
  const { here, path } = useAccount();
  const paper = api.useQuery('get', '/v1/accounts/{account}/paper', here);
  const hold = (
    <Action<BodyOf<'hold_paper_price'> & { symbol: string }, unknown>
      label="Hold a price"
      needs="manage"
      fields={[
        { name: 'symbol', label: 'Symbol', kind: 'symbol', accounts: [path.account], required: true },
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
          {
            name: 'kind',
            label: 'Fault',
            options: Object.entries(FAULT_WORDS).map(([value, label]) => ({ value, label })),
            required: true,
          },
          {
            name: 'count',
            label: 'How many times',
            kind: 'number',
            hint: 'Empty means once.',
            when: ({ kind }) => !isCondition(kind),
          },
          {
            name: 'ms',
            label: 'For how many milliseconds',
            kind: 'number',
            hint: 'Empty means the usual delay, or a lasting fault until it is cleared.',
          },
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
              columns={{
                Symbol: ({ symbol }) => symbol,
                Bid: ({ symbol, bid }) => <Price {...path} symbol={symbol} of={bid} />,
                Ask: ({ symbol, ask }) => <Price {...path} symbol={symbol} of={ask} />,
              }}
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
                Fault: ({ kind }) => FAULT_WORDS[kind],
                'Times left': ({ kind, count }) => !isCondition(kind) && count,
                Lasts: ({ kind, ms }) => (ms == null ? isCondition(kind) && 'Until it is cleared' : `${ms / 1000} s`),
              }}
            />
          </Section>
        </>
      )}
    </Loaded>
  );
}
