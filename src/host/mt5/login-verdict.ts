/** Why a login failed. `initialize` gives the same error for every cause, so the terminal's log has to tell. Pure. */
import { isAddress, type Condition, type Mt5Identity } from './conditions.js';

/** A terminal that does not know a server's name tries the login here, and is told that the account is invalid. */
const FALLBACK_SERVER = 'metaquotes-demo';

/** What the terminal's log last said of the login. */
export type LoginTrace = 'none' | 'started' | 'authorized' | LoginFailure;

const FAILURES = ['rejected', 'unavailable', 'other_server', 'no_server'] as const;
type LoginFailure = (typeof FAILURES)[number];

const REFUSAL = /authorization on (?<server>.+) failed \((?<reason>.*)\)/i;
const MARKERS: [LoginTrace, RegExp][] = [
  ['authorized', /authorized on|terminal synchronized with/i],
  ['no_server', /no connection to|unknown server|server\b.*\bnot found/i],
  ['started', /started for/i],
];

export function isFailure(trace: LoginTrace): boolean {
  return FAILURES.some((failure) => failure === trace);
}

/** Lines about another login do not count. Only a success undoes a rejection: a lost link after one must not. */
export function traceLogin(lines: readonly string[], { login, server }: Mt5Identity): LoginTrace {
  const ours = lines.filter((line) => BigInt(/'(\d+)':/.exec(line)?.[1] ?? login) === BigInt(login));
  const traces = ours.flatMap((line) => traceLine(line, server) ?? []);
  return traces.lastIndexOf('rejected') > traces.lastIndexOf('authorized') ? 'rejected' : (traces.at(-1) ?? 'none');
}

function traceLine(line: string, ownServer: string): LoginTrace | undefined {
  const { server, reason } = REFUSAL.exec(line)?.groups ?? {};
  if (server === undefined) return MARKERS.find(([, marker]) => marker.test(line))?.[0];
  if (!isOwnServer(server.toLowerCase(), ownServer.toLowerCase())) return 'other_server';
  return reason?.toLowerCase() === 'invalid account' ? 'rejected' : 'unavailable';
}

/** A terminal that was given an address can log the server's name, which we do not know. */
function isOwnServer(logged: string, own: string): boolean {
  return logged === own || (isAddress(own) && logged !== FALLBACK_SERVER);
}

interface LoginEvidence {
  trace: LoginTrace;
  /** `initialize` said that authorization failed, and the log has had its time to say why. */
  authFailed: boolean;
  /** The server is given by a name, and the terminal has no list of names. */
  unlisted: boolean;
  /** A login on this server has succeeded before. */
  reachedBefore: boolean;
  outOfTime: boolean;
}

/** How this try at a login has ended, or undefined to wait on. */
export function judgeLogin(evidence: LoginEvidence): Condition | undefined {
  const { trace, authFailed, unlisted, reachedBefore, outOfTime } = evidence;
  if (trace === 'rejected') return 'wrong_password';
  if (trace === 'unavailable') return 'login_unavailable';
  if (trace === 'other_server') return reachedBefore ? 'server_forgotten' : 'server_unknown';
  if (!reachedBefore && (trace === 'no_server' || (authFailed && unlisted))) return 'server_not_reached';
  if (!authFailed && !outOfTime) return undefined;
  if (trace === 'no_server') return 'broker_link_down';
  if (authFailed) return 'login_unexplained';
  if (reachedBefore) return 'not_answering';
  return trace === 'started' ? 'server_not_reached' : 'login_unknown';
}
