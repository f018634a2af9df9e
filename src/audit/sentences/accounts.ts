import type { ManualTrade, PaperFault, PaperTransfer } from '../../protocol/paper.js';
import { counted } from '../../wording/for-person.js';
import { noteOf, settingsIn, words, type Wordings } from './wording.js';

interface NewAccount {
  driver: string;
  login: string;
  server: string;
  balance: number;
}

function manual(trade: ManualTrade): string {
  if (trade.action === 'levels') return `set the stops of position ${trade.position}`;
  if (trade.action === 'close')
    return `closed ${trade.volume ? `${counted(trade.volume, 'lot')} of ` : ''}position ${trade.position}`;
  if ('order' in trade) return `${trade.action === 'cancel' ? 'cancelled' : 'changed'} order ${trade.order}`;
  if (trade.price)
    return `placed a ${trade.type.replace('_', ' ')} order for ${counted(trade.volume, 'lot')} of ${trade.symbol}`;
  return `${trade.type === 'buy' ? 'bought' : 'sold'} ${counted(trade.volume, 'lot')} of ${trade.symbol}`;
}

export const ACCOUNTS = {
  'account.create': ({ driver, login, server, balance }: NewAccount, { subject }) =>
    driver === 'paper'
      ? { did: `created ${subject}`, note: `A paper account, with a balance of ${balance}.` }
      : { did: `connected ${subject}`, note: `MT5 login ${login} at ${server}.` },
  'account.rename': ({ from, name }: { from: string; name: string }) => `renamed the account "${from}" to "${name}"`,
  'account.remove': (_, { subject }) => `removed ${subject}`,
  'account.move': ({ host_is_off }: { host_is_off?: boolean }, { subject }) => ({
    did: `moved ${subject} to another host`,
    note: noteOf(host_is_off && 'the old host was declared to be off'),
  }),
  'account.start': (_, { subject }) => `started the terminal of ${subject}`,
  'account.stop': (_, { subject }) => `stopped the terminal of ${subject}`,
  'account.restart': (_, { subject }) => `restarted the terminal of ${subject}`,
  'account.password': (_, { subject }) => `changed the broker password of ${subject}`,
  'account.limits': (limits: object, { subject }) => {
    const note = noteOf(...settingsIn(limits));
    return { did: note ? `set the limits of ${subject}` : `removed all limits of ${subject}`, note };
  },
  'kill_switch.engage': (_, { subject }) => `engaged the kill switch on ${subject}`,
  'kill_switch.lift': (_, { subject }) => `lifted the kill switch on ${subject}`,
  'symbol_map.set': ({ from, to, pipSize }: { from: string; to: string; pipSize?: number }, { subject }) => ({
    did: `mapped ${from} to ${to} on ${subject}`,
    note: noteOf(typeof pipSize === 'number' && `a pip is ${pipSize}`),
  }),
  'symbol_map.delete': ({ from }: { from: string }, { subject }) => `removed the map of ${from} on ${subject}`,
  'paper.price': ({ symbol, quote }: { symbol: string; quote: { bid: number; ask: number } | null }, { subject }) =>
    quote
      ? `held the price of ${symbol} at ${quote.bid} / ${quote.ask} on ${subject}`
      : `let the price of ${symbol} move again on ${subject}`,
  'paper.fault': ({ fault }: { fault: PaperFault | null }, { subject }) =>
    fault ? `simulated the fault "${words(fault.kind)}" on ${subject}` : `cleared the simulated faults on ${subject}`,
  'paper.transfer': ({ kind, amount }: PaperTransfer, { subject }) => ({
    did: amount > 0 ? `paid ${amount} into ${subject}` : `took ${-amount} out of ${subject}`,
    note: noteOf(kind !== 'balance' && `as ${kind}`),
  }),
  'paper.rollover': ({ nights }: { nights: number }, { subject }) =>
    `charged swap for ${counted(nights, 'night')} on ${subject}`,
  'paper.manual': (trade: ManualTrade, { subject }) => `${manual(trade)} on ${subject}, as if in the terminal itself`,
} satisfies Wordings;
