/** The state that a started paper terminal reports. */
import type { AccountStatus, Cause, TerminalState } from '../../protocol/account.js';
import type { TradeContext } from './trade-context.js';
import type { LastingFault } from './faults.js';

const NO_PRICES = 'No prices come from the account that this one follows. Check that that one is connected.';

/** The lasting faults that show in the terminal's state, the most serious first. */
const TROUBLES: readonly [LastingFault, AccountStatus, Cause, string][] = [
  ['terminal_restart', 'starting', 'terminal_crashed', 'The terminal is restarting.'],
  ['link_down', 'disconnected', 'broker_link_down', 'The terminal has lost its link to the broker.'],
  ['wrong_account', 'connected', 'wrong_account', 'The terminal is logged in to another account, so nothing is sent.'],
  [
    'algo_trading_off',
    'connected',
    'algo_trading_off',
    'Algo trading is off in the terminal, so every trade is refused.',
  ],
  [
    'investor_login',
    'connected',
    'investor_password',
    'The terminal is logged in with an investor password, which cannot trade.',
  ],
];

export function runningState(context: TradeContext): TerminalState {
  const { clock } = context;
  if (!context.isPriced) return { status: 'disconnected', causes: ['broker_link_down'], detail: NO_PRICES, clock };
  const troubles = TROUBLES.filter(([condition]) => context.hasFault(condition));
  const [gravest] = troubles;
  if (!gravest) return { status: 'connected', detail: null, clock };
  const details = troubles.map(
    ([fault, , , detail]) =>
      `${detail} Clear the paper account's fault to end this. DELETE /v1/accounts/{account}/paper/faults clears ${fault}.`,
  );
  return { status: gravest[1], causes: troubles.map(([, , cause]) => cause), detail: details.join(' '), clock };
}
