/** A terminal's state in a person's words. */
import type { AccountStatus, Cause } from '../../../src/protocol/account';
import type { MarginMode } from '../../../src/trading/vocabulary';

export const STATUS_WORDS: Record<AccountStatus, string> = {
  starting: 'starting',
  connected: 'connected',
  disconnected: 'its link is down',
  unreachable: 'the terminal cannot be reached',
  stopped: 'stopped',
  auth_failed: 'the broker refused the log-in',
  server_not_found: "the broker's server was not found",
  login_unknown: 'the log-in did not finish',
  refused: 'the terminal cannot be used',
};

export const CAUSE_WORDS: Record<Cause, string> = {
  wrong_password: 'The password is wrong.',
  server_not_found: "The broker's server was not found.",
  algo_trading_off: 'Algo trading is off.',
  python_api_off: "The terminal's Python API is off.",
  investor_password: 'The password is an investor password.',
  broker_bars_experts: 'The broker bars automated trading.',
  broker_link_down: 'The link to the broker is down.',
  wrong_terminal: 'Another terminal answered.',
  wrong_account: 'It is logged in to another account.',
  terminal_updating: 'The terminal is updating.',
  terminal_crashed: 'The terminal crashed.',
  waiting_to_start: 'It waits for its turn to start.',
  template_missing: 'Its host has no MT5 to copy.',
  python_missing: 'Its host has no Python.',
  disk_full: "Its host's disk is full.",
  disk_failing: "Its host's disk is failing.",
  journal_unwritable: 'Its host cannot write its journal.',
};

export const MARGIN_MODE_WORDS: Record<MarginMode, string> = {
  hedging: 'Hedging: each order opens its own position',
  netting: 'Netting: one position for each symbol',
  exchange: 'Exchange: one position for each symbol',
};
