/** Attaching a sidecar to a running terminal, and finding out why when that fails. */
import { Clock } from '../../clock/clock.js';
import { conditionsOf, isAddress, ConditionError } from './conditions.js';
import type { Mt5Context } from './context.js';
import { LAST_ERROR } from './failures.js';
import { isFailure, judgeLogin, traceLogin, type LoginTrace } from './login-verdict.js';
import type { SidecarReply, Sidecar } from './sidecar-process.js';
import { hasServerList } from './template.js';
import { markLog, readLog, type LogMark } from './terminal-log.js';
import { Status } from './translate.js';

/** One login, which can take several sidecars. */
export interface Login {
  /** What the terminal's log held before this try. */
  mark: LogMark;
  /** Whether a try has failed since the mark. */
  hasFailed?: boolean;
  untilMs: number;
}

export async function readTrace({ folder, spec }: Mt5Context, since: LogMark): Promise<LoginTrace> {
  // The log is only a hint, and Windows may have it locked.
  const lines = await readLog(folder.copy, since).catch(() => []);
  const texts = lines.map(({ text }) => text);
  return traceLogin(texts, spec);
}

/** Resolves once the right terminal shows the right account. Undefined: try again with a new sidecar. */
export async function logIn(
  context: Mt5Context,
  sidecar: Sidecar,
  login: Login,
  signal: AbortSignal,
): Promise<Status | undefined> {
  const { spec, timings, machine, folder, note } = context;
  // The terminal may have tried the password from its ini already.
  if ((await readTrace(context, login.mark)) === 'rejected') throw new ConditionError('wrong_password');
  // An earlier try's failure says nothing of this one.
  if (login.hasFailed) Object.assign(login, { mark: await markLog(folder.copy), hasFailed: false });

  const { failure } = await initialize(context, sidecar, login, signal);
  if (failure) {
    note(`Could not attach to the terminal: ${failure.text} (${failure.code})`);
    const authFailed = failure.kind === 'none' && failure.code === LAST_ERROR.AUTH_FAILED;
    if (authFailed) await awaitReason(context, login, signal);
    await endIfFailed(context, login, { authFailed, hadItsTime: true });
    return undefined;
  }

  // `initialize` can return before the terminal has reached its broker, or left the account that it had.
  const switchedByMs = Clock.monotonicMs() + timings.wrongAccountMs;
  for (;;) {
    const reply = await Clock.timeout(sidecar.call('status', {}), { milliseconds: timings.hungReadMs, message: false });
    const status = Status.safeParse(reply?.value).data;
    if (status) {
      const { path, data_path } = status.terminal;
      if (!machine.isSame(path, folder.copy) || !machine.isSame(data_path, folder.copy)) {
        note(`Attached to the terminal in ${path}, with its data in ${data_path}, instead of ${folder.copy}`);
        throw new ConditionError('wrong_terminal');
      }
      const [condition] = conditionsOf(status, spec);
      if (condition === 'ready') return status;
      if (condition === 'wrong_account' && Clock.monotonicMs() >= switchedByMs)
        throw new ConditionError('wrong_account');
    }
    await endIfFailed(context, login, { hadItsTime: !status || Clock.monotonicMs() >= switchedByMs });
    if (!status) {
      note(`Could not read the terminal's status: ${reply?.failure?.text ?? 'no usable answer'}`);
      return undefined;
    }
    await Clock.sleep(timings.pollMs, { signal });
  }
}

/** Reads the terminal's log meanwhile, since after a refused password the call may just run into its time-out. */
async function initialize(
  context: Mt5Context,
  sidecar: Sidecar,
  login: Login,
  signal: AbortSignal,
): Promise<SidecarReply> {
  const { spec, timings, machine, folder } = context;
  const reply = sidecar.call('initialize', {
    path: machine.forProgram(folder.exe),
    login: spec.login,
    password: spec.password,
    server: spec.server,
    timeout_ms: timings.initializeMs,
  });
  const hungAtMs = Clock.monotonicMs() + timings.initializeMs + timings.initializeGraceMs;
  while (Clock.monotonicMs() < hungAtMs) {
    const answer = await Clock.timeout(reply, { milliseconds: timings.pollMs, message: false, signal });
    if (answer) return answer;
    await endIfFailed(context, login, { hadItsTime: false });
  }
  return { failure: { kind: 'lost', code: 0, text: 'initialize hung' } };
}

/** The log can be written seconds late, and until then a wrong password must not be tried again. */
async function awaitReason(context: Mt5Context, login: Login, signal: AbortSignal): Promise<void> {
  const { logLagMs, pollMs } = context.timings;
  const untilMs = Clock.monotonicMs() + logLagMs;
  while (Clock.monotonicMs() < untilMs && !isFailure(await readTrace(context, login.mark))) {
    await Clock.sleep(pollMs, { signal });
  }
}

/** A try that begins just before the login's time is up is not cut short: it may be the one that works. */
async function endIfFailed(
  context: Mt5Context,
  login: Login,
  { authFailed = false, hadItsTime }: { authFailed?: boolean; hadItsTime: boolean },
): Promise<void> {
  const { spec, folder } = context;
  const verdict = judgeLogin({
    trace: await readTrace(context, login.mark),
    authFailed,
    unlisted: !isAddress(spec.server) && !hasServerList(folder.copy),
    reachedBefore: folder.recall().reachedServer === spec.server,
    outOfTime: hadItsTime && Clock.monotonicMs() >= login.untilMs,
  });
  if (!verdict) return;
  login.hasFailed = true;
  throw new ConditionError(verdict);
}
