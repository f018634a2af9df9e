/** The two ways to change a position or an order: its Modify button, and a line that was moved on the chart. */
import { Modal, Stack, Text } from '@mantine/core';
import type { Field } from '../ui/fields';
import { Action, Form } from '../ui/form';
import { Hint } from '../ui/layout';
import { useAccount } from './context';
import { type Change, type Holding, sendChange } from './holding';
import { LevelResult } from './level-result';
import { LEVEL_KINDS, type Term, TERM_NAMES, wrongSide } from './levels';
import { usePriceWriter, writingPrices } from './prices';

function fieldOf(name: Term): Field<Term> {
  const field = { name, label: TERM_NAMES[name], kind: 'price' } as const;
  return name === 'price' ? { ...field, required: true } : { ...field, empty: 0, hint: 'Empty removes it.' };
}

function Results({ holding, change }: { holding: Holding; change: Change }) {
  const { symbol, side, volume } = holding;
  const write = usePriceWriter(useAccount().account.id, symbol);
  const terms = { ...holding.terms, ...change };
  // A stop-limit order opens at its limit price, whatever its trigger is.
  const entry = holding.entry === holding.terms.price ? terms.price : holding.entry;
  const from = holding.market ?? entry;
  return (
    <Stack gap={2} mih={44}>
      {terms.sl === 0 && <Hint>Without a stop, its loss has no limit.</Hint>}
      {LEVEL_KINDS.filter((kind) => terms[kind] > 0).map((kind) => {
        // It only warns: the price moves, and the broker has the last word.
        const problem = wrongSide(kind, side, from, terms[kind], write(from));
        return problem ? (
          <Text key={kind} size="sm" c="var(--loss)">{`${TERM_NAMES[kind]} ${problem}.`}</Text>
        ) : (
          <LevelResult key={kind} kind={kind} price={terms[kind]} trade={{ symbol, side, volume, entry }} />
        );
      })}
    </Stack>
  );
}

export function Modify({ holding }: { holding: Holding }) {
  const { account, named } = useAccount();
  const write = usePriceWriter(account.id, holding.symbol);
  const levels = LEVEL_KINDS.map((kind) => ({ ...fieldOf(kind), half: true }));
  return (
    <Action<Change, unknown>
      label="Modify"
      onlyChanges
      title={`Modify ${holding.label} ${holding.symbol} on ${named}`}
      needs="trade"
      fields={holding.isPending ? [fieldOf('price'), ...levels] : levels}
      initial={Object.fromEntries(Object.entries(holding.terms).map(([term, at]) => [term, at ? write(at) : '']))}
      footer={(change) => <Results holding={holding} change={change} />}
      send={(change) => sendChange(account.id, holding, change).catch(writingPrices(write))}
    />
  );
}

export interface Move {
  term: Term;
  price: number;
}

export function ConfirmMove({ holding, move, onClose }: { holding: Holding; move: Move; onClose: () => void }) {
  const { account, named } = useAccount();
  const write = usePriceWriter(account.id, holding.symbol);
  const { term, price } = move;
  const now = holding.terms[term];
  const name = TERM_NAMES[term].toLowerCase();
  const verb = `${now ? 'Move' : 'Set'} the ${name}`;
  return (
    <Modal
      opened
      onClose={onClose}
      title={`${verb} of ${holding.label} ${holding.symbol} on ${named}`}
      closeOnClickOutside={false}
    >
      <Form<Change, unknown>
        verb={verb}
        fields={[{ name: term, label: TERM_NAMES[term], kind: 'price', required: true }]}
        initial={{ [term]: price ? write(price) : '' }}
        footer={(change) => <Results holding={holding} change={change} />}
        send={(change) => sendChange(account.id, holding, change).catch(writingPrices(write))}
        onDone={onClose}
      >
        {`Ticket ${holding.ticket} has ${now ? `its ${name} at ${write(now)}` : `no ${name}`} now.`}
      </Form>
    </Modal>
  );
}
