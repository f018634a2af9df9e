import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { type SubmitEvent, useEffect, useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import { counted } from '../../../src/wording/for-person';
import { answerOf, http, Refusal, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { useAccounts } from '../api/session';
import { AccountOutcomes } from '../instructions/account-outcomes';
import { Failure } from '../ui/failure';
import { bodyFrom, placeProblems, shown, type Typed, typedFrom } from '../ui/fields';
import { Form, showFirstProblem } from '../ui/form';
import { Inputs } from '../ui/inputs';
import { Hint, Loaded } from '../ui/layout';
import { useAccount } from './context';
import { withChange } from './ticket-fields';
import {
  type Choosable,
  fieldOfWord,
  type TradeWords,
  type WholeDraft,
  wholeTradeFields,
  wordsOf,
} from './whole-trade-fields';

type Instruction = Schemas['Instruction'];

/** When no account trades, the refusal's body is an instruction like any other, with the reason of each. */
function openTrade(body: TradeWords, header?: { 'Idempotency-Key': string }): Promise<Instruction> {
  return answerOf(http.POST('/v1/trades', { params: { header }, body })).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== 'not_done') throw error;
    return { ...error.details, message: error.message } as Instruction;
  });
}

interface Props {
  symbol: string;
  /** What the ticket holds, to start from. */
  begun: Typed;
}

export function WholeTradeButton({ disabled, ...props }: Props & { disabled: boolean }) {
  const [opened, { open, close }] = useDisclosure(false);
  const accounts = useAccounts();
  return (
    <>
      <Button variant="default" disabled={disabled} onClick={open}>
        Plan a whole trade
      </Button>
      <Modal opened={opened} onClose={close} title="A whole trade" size="lg" closeOnClickOutside={false}>
        <Loaded query={accounts}>{(read) => <WholeTrade {...props} accounts={read} />}</Loaded>
      </Modal>
    </>
  );
}

function WholeTrade({ symbol, begun, accounts }: Props & { accounts: Choosable[] }) {
  const { account } = useAccount();
  const [typed, setTyped] = useState(() => ({
    ...typedFrom(wholeTradeFields({}, accounts), { accounts: [account.id], symbol }),
    ...begun,
  }));
  const [tries, setTries] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  const fields = wholeTradeFields(typed, accounts);
  const { body, problems } = bodyFrom(fields, typed);
  const preview = useMutation({ mutationFn: (words: TradeWords) => openTrade({ ...words, test: true }) });
  useEffect(() => {
    if (tries > 0) showFirstProblem(form.current);
  }, [tries, preview.error]);
  if (preview.isSuccess) return <Preview words={preview.variables} tested={preview.data} onBack={preview.reset} />;

  const told = preview.error instanceof Refusal ? preview.error.details.problems : undefined;
  const placed = (told ?? []).map(({ field, message }) => ({ field: fieldOfWord(field, typed), message }));
  const { atFields, elsewhere } = placeProblems(shown(fields, typed), placed);
  const edit = (change: Typed) => {
    setTyped(withChange(typed, change));
    preview.reset();
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setTries(tries + 1);
    if (Object.keys(problems).length === 0) preview.mutate(wordsOf(body as Partial<WholeDraft> as WholeDraft));
  };
  return (
    <form ref={form} onSubmit={submit} noValidate>
      <Stack gap="sm">
        <Hint>Each account is sized by itself. For several brokers, use the symbol's common name, such as XAUUSD.</Hint>
        <Inputs fields={fields} typed={typed} problems={{ ...atFields, ...(tries > 0 && problems) }} onChange={edit} />
        {preview.error && !told && <Failure error={preview.error} />}
        {elsewhere.length > 0 && <Failure error={{ message: elsewhere.join(' ') }} />}
        <Group justify="flex-end">
          <Button type="submit" loading={preview.isPending}>
            Preview
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** The dialog was scrolled down to the form's button. */
function showTop(preview: HTMLElement | null): void {
  preview?.closest('[role=dialog]')?.scrollTo({ top: 0 });
}

function Preview({ words, tested, onBack }: { words: TradeWords; tested: Instruction; onBack: () => void }) {
  const navigate = useNavigate();
  // An account that showed no figures is left out, so that nothing is opened unseen.
  const accounts = tested.accounts.filter(({ state }) => state === 'done').map(({ account }) => account);
  const send = async () => ({
    data: await once(`trade ${words.symbol}`, (header) => openTrade({ ...words, accounts }, header)),
  });
  return (
    <Stack gap="sm" ref={showTop}>
      <Text size="sm">Nothing is sent yet. Lots and levels are worked out again from the price when you send it.</Text>
      <AccountOutcomes of={tested} />
      <Group justify="space-between" align="flex-end">
        <Button variant="default" onClick={onBack}>
          Change it
        </Button>
        {accounts.length > 0 && (
          <Form
            verb={`Send: ${words.side} on ${counted(accounts.length, 'account')}`}
            send={send}
            result={() => null}
            onDone={({ instruction }) => navigate(`/instructions/${instruction}`)}
          />
        )}
      </Group>
    </Stack>
  );
}
