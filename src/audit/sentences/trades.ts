/** A trade is worded by what became of it, so that a refused order never reads like a fill. */
import { counted, textForPerson } from '../../wording/for-person.js';
import { noteOf, words, type Deed, type Naming, type Wordings } from './wording.js';

type Ticket = number | string;

interface Sent {
  action: string;
  symbol: string;
  type: string;
  volume: number;
  price: number;
  sl: number;
  tp: number;
  order: Ticket;
  position: Ticket;
  position_by: Ticket;
}

interface Trade {
  state: string;
  sent: Sent;
  source?: string;
  awaits_approval?: boolean;
  result?: { volume?: number; price?: number; retcode_name?: string; error?: string; message?: string } | null;
}

/** The verb as it follows "tried to", the verb in the past, and what follows either. */
type Phrase = [string, string, string];

const CAUSES: Record<string, string | undefined> = {
  kill_switch: 'by the kill switch',
  managed_stop: 'by a managed stop',
  trigger: 'by a trigger',
  journal: "recovered from the host's journal",
};

const lotsOf = ({ volume, symbol }: Sent) => (volume ? `${counted(volume, 'lot')} of ${symbol}` : symbol);
const levelsOf = ({ sl, tp }: Sent) => [sl > 0 && `stop loss ${sl}`, tp > 0 && `take profit ${tp}`];

function trade(phraseOf: (sent: Sent) => Phrase) {
  return ({ state, sent, source = '', result, awaits_approval }: Trade, { subject }: Naming): Deed => {
    const [verb, past, object] = phraseOf(sent);
    const isDeal = sent.action === 'deal';
    const terms = noteOf(...levelsOf(sent), CAUSES[source]);
    const asked = `asked to ${verb} ${object} on ${subject}`;
    const tried = `tried to ${verb} ${object} on ${subject}`;
    const price = isDeal && result?.price ? ` at ${result.price}` : '';
    const filled = isDeal && result?.volume ? result.volume : undefined;

    if (state === 'pending') {
      const waits = awaits_approval ? 'waits for approval' : 'is on its way';
      return { did: `${asked}, and it ${waits}`, outcome: 'pending', note: terms };
    }
    if (state === 'placed' && isDeal)
      return { did: `${asked}, and the broker has yet to fill it`, outcome: 'pending', note: terms };
    if (state === 'not_sent')
      return {
        did: `${tried}, but it was not sent`,
        outcome: 'refused',
        note: result?.message && textForPerson(result.message),
      };
    if (state === 'rejected') {
      const note =
        result?.retcode_name && `The broker's answer: ${words(result.retcode_name.replace('TRADE_RETCODE_', ''))}.`;
      return { did: `${tried}, but the broker rejected it`, outcome: 'refused', note };
    }
    if (state === 'not_executed') return { did: `${tried}, but it did not execute`, outcome: 'failed', note: terms };
    if (state === 'partial' || (state === 'executed' && filled !== undefined && filled < sent.volume)) {
      const share = filled === undefined ? 'a part' : counted(filled, 'lot');
      return { did: `${asked}, and only ${share} filled${price}`, outcome: 'partial', note: terms };
    }
    if (['completed', 'placed', 'executed'].includes(state))
      return { did: `${past} ${object}${price} on ${subject}`, note: terms };
    return { did: `${asked}, and whether it executed is not known`, outcome: 'unknown', note: terms };
  };
}

export const TRADES = {
  'trade.place': trade((sent) => {
    if (sent.action === 'pending')
      return ['place', 'placed', `a ${words(sent.type)} for ${lotsOf(sent)} at ${sent.price}`];
    return sent.type === 'buy' ? ['buy', 'bought', lotsOf(sent)] : ['sell', 'sold', lotsOf(sent)];
  }),
  'trade.modify': trade(({ order }) => ['change', 'changed', `pending order ${order}`]),
  'trade.cancel': trade(({ order }) => ['cancel', 'cancelled', `pending order ${order}`]),
  'trade.levels': trade(({ symbol, position }) => ['set', 'set', `the stops of ${symbol} position ${position}`]),
  'trade.close': trade((sent) => ['close', 'closed', lotsOf(sent)]),
  'trade.close_by': trade(({ symbol, position, position_by }) => [
    'close',
    'closed',
    `${symbol} position ${position} against position ${position_by}`,
  ]),
  'trigger.create': ({ summary }: { summary: string }, { subject }) => ({
    did: `set a trigger on ${subject}`,
    note: textForPerson(summary),
  }),
  'trigger.cancel': ({ summary }: { summary: string }, { subject }) => ({
    did: `cancelled a trigger on ${subject}`,
    note: textForPerson(summary),
  }),
  'request.approve': (_, { subject }) => `approved a request on ${subject}`,
  'request.decline': (_, { subject }) => `declined a request on ${subject}`,
  'instruction.approve': (_, { subject }) => `approved a trade on ${subject}`,
  'instruction.decline': (_, { subject }) => `declined a trade on ${subject}`,
  'request.settle': ({ outcome, reason }: { outcome: string; reason: string }, { subject }) => ({
    did: `settled an unclear request on ${subject} as ${words(outcome)}`,
    note: `Their reason: ${reason}`,
  }),
} satisfies Wordings;
