import type { Account } from '../accounts/account.entity.js';
import { extensionPoint } from '../platform/extensions.js';
import type { Ticket } from '../trading/records.js';

/** Gives a sentence for the answer if a stop loss that has just been set will not stay where it is. */
export const WarnsOfStop =
  extensionPoint<(account: Account, position: Ticket, sl: number) => Promise<string | undefined>>('WarnsOfStop');
