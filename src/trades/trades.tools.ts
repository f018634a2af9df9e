import type { Manual } from '../platform/api/endpoint.js';

export const OPEN_TRADE: Manual = {
  name: 'open_trade',
  title: 'Open a whole trade',
  description:
    'Opens a real trade on one or more accounts, and manages it after the chat ends. Give `lots`, or `risk` with ' +
    '`sl`: each account is sized by itself, so do no arithmetic. "Half at 1R, trail the rest" is tp [{r:1,part:50}] ' +
    "with trailing {distance:{r:1},start:{r:1}}. Read each account's `state` and `trade.loss_at_stop`: some can fail " +
    'while others trade. While it is `running` or `awaiting_approval`, use get_instruction and never resend under a new key.',
  tool: { mark: 'destructive', toolsets: ['trading'], view: 'trade' },
};

export const GET_INSTRUCTION: Manual = {
  name: 'get_instruction',
  title: 'Follow an instruction',
  description: 'How a trade, a change of protections or a fired trigger stands on each account, step by step.',
  tool: { mark: 'read-only', toolsets: ['trading', 'history'] },
};
