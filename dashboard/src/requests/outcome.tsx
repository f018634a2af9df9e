/** What became of a request, in a person's words. */
import { Badge } from '@mantine/core';
import { type Cure, codeOfBreach, cureFor } from '../../../src/wording/cures';
import { usePriceWriter, withAdvicePricesWritten, type WritePrice } from '../account/prices';
import type { Schemas } from '../api/client';
import { Sentence } from '../ui/sentence';

type Request = Schemas['RequestView'];

interface Outcome {
  label: string;
  tone: 'teal' | 'yellow' | 'red';
  /** Nothing more is expected. */
  isFinal: boolean;
}

const open = (label: string): Outcome => ({ label, tone: 'yellow', isFinal: false });
const ended = (label: string, tone: Outcome['tone']): Outcome => ({ label, tone, isFinal: true });

export const BY_STATE: Record<Request['state'], Outcome> = {
  pending: open('On its way'),
  unknown: open('Outcome unknown'),
  completed: ended('Done', 'teal'),
  placed: ended('Placed', 'teal'),
  partial: ended('Partly filled', 'yellow'),
  executed: ended('Done, confirmed later', 'teal'),
  rejected: ended('Rejected', 'red'),
  not_sent: ended('Not sent', 'red'),
  not_executed: ended('Not executed', 'red'),
};

export function outcomeOf({ state, approval_url, settled_at, settlement, repair }: Request): Outcome {
  if (approval_url) return open('Waits for approval');
  if (state === 'placed' && !settled_at) return open('Accepted, not filled yet');
  if (settlement === 'presumed') return open('Presumed not executed');
  if (repair?.kind === 'close') return repair.done ? ended('Filled, then closed', 'red') : open('Filled, being closed');
  if (repair && !repair.done) return open('Filled, levels not set yet');
  return BY_STATE[state];
}

export function OutcomeBadge({ request }: { request: Request }) {
  const { label, tone } = outcomeOf(request);
  return <Badge color={tone}>{label}</Badge>;
}

export function cureOf({
  account,
  request,
  sent,
  result,
  approval_url,
  rule,
  actor,
}: Schemas['AccountRequest']): Cure | undefined {
  if (rule) return cureFor(codeOfBreach(rule, actor.kind), { account });
  const code = approval_url ? 'approval_wanted' : result && 'error' in result ? result.error : undefined;
  return cureFor(code, { account, request, symbol: sent.symbol });
}

const MAYBE_PRICE = /(?<=\b(?:at|is|of|profit) )\d+(?:\.\d+)?(?![\w%]|\.\d|-| lots)/g;

/** A message gives a price as JSON would, without the zeros at its end. */
function withPricesWritten({ message, sent, result }: Request, write: WritePrice): string {
  const prices = [sent.price, sent.sl, sent.tp, result && 'price' in result ? result.price : 0].filter(Boolean);
  const own = message.replace(MAYBE_PRICE, (number) =>
    prices.includes(Number(number)) ? write(Number(number)) : number,
  );
  return withAdvicePricesWritten(own, write);
}

export function OutcomeText({ request }: { request: Schemas['AccountRequest'] }) {
  const { account, sent, state, settled_at, approval_url, candidates } = request;
  const write = usePriceWriter(account, sent.symbol);
  if (approval_url) return 'Nothing is sent until an owner or an admin approves it.';
  if (state === 'unknown') {
    const next = candidates?.length
      ? 'An order at the broker looks like it, and a person has to settle it.'
      : "Fillgate is looking for it in the broker's records.";
    return `It may or may not have executed, so do not send it again. ${next}`;
  }
  return (
    <>
      <Sentence text={withPricesWritten(request, write)} facts={{ account }} />
      {!settled_at && ' Do not send it again.'}
    </>
  );
}
