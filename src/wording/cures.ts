/** What puts a refusal or a notice right: for a model a tool, and for a person a page of the dashboard. */

/** What a refusal or a notice is about. All are ids but the symbol. */
export interface Facts {
  account?: string;
  hook?: string;
  copier?: string;
  alert?: string;
  instruction?: string;
  request?: string;
  symbol?: string;
}

export interface Cure {
  /** What a button says. */
  label: string;
  /** Within the dashboard. */
  path: string;
  tool?: string;
}

/** The path has a `:name` for each fact that it needs. */
const cure = (label: string, path: string, tool?: string): Cure => ({ label, path, ...(tool && { tool }) });

const TERMINAL = cure('Check the terminal', '/accounts/:account/terminal', 'get_account_status');
const LIMITS = cure('See the limits', '/accounts/:account/limits', 'get_risk_status');
const KILL_SWITCH = cure('See the kill switch', '/accounts/:account/limits', 'get_kill_switch');
const POSITIONS = cure('See the positions', '/accounts/:account', 'list_positions');
const ORDERS = cure('See the orders', '/accounts/:account', 'list_pending_orders');
const SYMBOL_MAP = cure('Map the symbol', '/accounts/:account/symbol-maps?from=:symbol', 'set_symbol_map');
const SYMBOL_MAPS = cure('Map the symbol', '/accounts/:account/symbol-maps', 'set_symbol_map');
const REQUEST = cure('See the request', '/requests/:account/:request', 'get_request');
const REQUESTS = cure('See the requests', '/requests', 'list_requests');
const INSTRUCTION = cure('See the instruction', '/instructions/:instruction', 'get_instruction');
const HOOK = cure('Open the hook', '/hooks/:hook', 'get_hook');
const ALERT = cure('See the alert', '/hooks/:hook/alerts/:alert', 'get_hook_alert');
const ALERT_LOG = cure('See the alert log', '/hooks/:hook/alerts', 'list_hook_alerts');
const BUILDER = cure('Build a message', '/hooks/:hook/builder', 'build_alert_message');
const TARGETS = cure('Change the target', '/hooks/:hook', 'update_hook_target');
const HOOK_SETTINGS = cure("Change the hook's settings", '/hooks/:hook/settings', 'update_hook');
const LANES = cure('See what the hook holds', '/hooks/:hook/lanes', 'list_owned');
const COPIER = cure('Open the copier', '/copiers/:copier', 'list_copiers');
const TRIGGERS = cure('See the triggers', '/accounts/:account/triggers', 'list_triggers');
const HOSTS = cure('See the hosts', '/settings/hosts');

/** By an error's code, an alert's or a delivery's reason, or a notice's kind. The first whose facts are known is taken. */
const CURES: Readonly<Record<string, readonly Cure[]>> = {
  // Errors
  account_not_connected: [TERMINAL],
  host_unreachable: [TERMINAL],
  terminal_error: [TERMINAL],
  terminal_timeout: [TERMINAL],
  trading_disabled: [TERMINAL],
  journal_unwritable: [TERMINAL],
  no_host: [HOSTS],
  kill_switch_engaged: [KILL_SWITCH],
  limit_exceeded: [LIMITS],
  key_over_budget: [cure("See the key's budget", '/settings/keys', 'get_risk_status')],
  app_over_budget: [cure("See the app's budget", '/settings', 'get_risk_status')],
  no_such_position: [POSITIONS],
  no_such_request: [REQUESTS],
  no_such_alert: [ALERT_LOG],
  no_such_account: [cure('See your accounts', '/', 'list_accounts')],
  no_such_hook: [cure('See your hooks', '/hooks', 'list_hooks')],
  no_such_copier: [cure('See your copiers', '/copiers', 'list_copiers')],
  no_such_follower: [COPIER],
  no_such_competition: [cure('See the competitions', '/competitions', 'list_competitions')],
  no_such_trigger: [TRIGGERS],
  symbol_busy: [REQUESTS],
  unresolved_requests: [REQUESTS],

  // Reasons of alerts and deliveries
  unknown_symbol: [SYMBOL_MAP, SYMBOL_MAPS],
  ambiguous_symbol: [SYMBOL_MAP, SYMBOL_MAPS],
  symbol_not_allowed: [TARGETS],
  target_disabled: [TARGETS],
  size_too_small: [TARGETS],
  size_too_large: [TARGETS],
  quota: [HOOK_SETTINGS],
  stale: [HOOK_SETTINGS],
  price_moved: [HOOK_SETTINGS],
  account_filter: [HOOK_SETTINGS],
  hook_setting: [HOOK_SETTINGS],
  conflict: [BUILDER],
  nothing_open: [LANES],
  too_many_positions: [LANES],
  symbol_shared: [POSITIONS],
  plan_clash: [POSITIONS],
  restored: [REQUESTS],
  no_price: [TERMINAL],
  market_closed: [REQUEST],
  rejected: [REQUEST],
  not_sent: [REQUEST],
  not_executed: [REQUEST],
  partial_fill: [REQUEST],
  halted: [HOOK],
  suspended: [HOOK],
  invalid: [BUILDER],
  invalid_stops: [BUILDER],
  invalid_entry: [BUILDER],
  no_margin: [POSITIONS],
  unresolved: [REQUEST, REQUESTS],

  // Notices
  request_unknown: [REQUEST, REQUESTS],
  request_presumed: [REQUEST, REQUESTS],
  request_corrected: [REQUEST, REQUESTS],
  request_needs_person: [REQUEST, REQUESTS],
  approval_wanted: [
    cure('Review it', '/approve/:account/:request'),
    cure('Review it', '/approve/:instruction'),
    REQUESTS,
  ],
  sweep_held_up: [REQUEST, POSITIONS],
  exit_held_up: [ALERT, COPIER, INSTRUCTION, POSITIONS],
  stops_not_set: [POSITIONS],
  alert_refused: [ALERT, ALERT_LOG],
  exit_passed_over: [LANES],
  alerts_missed: [LANES, cure('See your hooks', '/hooks', 'list_hooks')],
  delivery_failed: [ALERT, ALERT_LOG, COPIER, INSTRUCTION],
  hook_suspended: [HOOK],
  copier_suspended: [COPIER],
  follower_unconfirmed: [cure('Review the follower', '/copiers/:copier')],
  leader_down: [TERMINAL],
  trigger_fired: [TRIGGERS],
  trigger_failed: [TRIGGERS],
  trailing_held: [LIMITS],
  limit_near: [LIMITS],
  limit_breached: [LIMITS],
  news_calendar: [cure('See the news calendar', '/news', 'get_news')],
  closed_for_window: [LIMITS],
  order_not_put_back: [REQUEST, ORDERS],
  reset_ahead: [POSITIONS],
  manual_breach: [POSITIONS],
  target_reached: [LIMITS],
  losses_paused: [LIMITS],
  kill_switch: [KILL_SWITCH],
  terminal_down: [TERMINAL],
  trading_blocked: [TERMINAL],
  disk_trouble: [TERMINAL],
};

const FACT = /:(account|hook|copier|alert|instruction|request|symbol)\b/g;

/** The code whose cure fits a breach. `said` is its rule, or a message that names the rule. */
export function codeOfBreach(said: string, actorKind: string): string {
  if (!/\bbudget\.[a-z]/.test(said)) return 'limit_exceeded';
  return actorKind === 'connection' ? 'app_over_budget' : 'key_over_budget';
}

export function cureFor(code: string | null | undefined, facts: Facts): Cure | undefined {
  const known = (name: string | undefined) => facts[name as keyof Facts];
  const cures = code && Object.hasOwn(CURES, code) ? CURES[code] : undefined;
  const found = cures?.find(({ path }) => [...path.matchAll(FACT)].every(([, name]) => known(name)));
  return (
    found && { ...found, path: found.path.replace(FACT, (_, name: string) => encodeURIComponent(known(name) ?? '')) }
  );
}
