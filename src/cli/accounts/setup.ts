/** Connecting, renaming, moving and removing an account, and changing its password. */
import { ApiError, type ErrorCode } from '../../platform/errors.js';
import { ask, askSecret, canAsk, confirm, readStandardInput } from '../runtime/input.js';
import type { Operator } from '../runtime/operator.js';
import { print, printable, tell, type OutputOptions } from '../runtime/output.js';
import { refuseTwoReadings } from '../runtime/typed-number.js';
import { findAccount, label, reachAccount } from './find.js';
import { reportStart, type WaitFlags } from './wait.js';

export interface PasswordFlags extends WaitFlags {
  passwordStdin?: boolean;
}

type AddOption = 'login' | 'server' | 'name' | 'template' | 'host' | 'location' | 'zone' | 'workspace' | 'marginMode';
export type AddFlags = PasswordFlags & Partial<Record<AddOption, string>> & { paper?: boolean; balance?: string };

interface MoveFlags extends WaitFlags {
  host?: string;
  hostIsOff?: boolean;
}

/** Never from an argument, which every user of the machine can see. */
export function readPassword({ passwordStdin }: PasswordFlags): Promise<string> {
  if (canAsk()) return askSecret('Password (the master one, to trade)');
  if (passwordStdin) return readStandardInput();
  throw new Error('There is no terminal to ask for the password. Pipe it in, with --password-stdin.');
}

/** The fields of `create_account`, asking for those that are missing. */
export async function describeNewAccount(flags: AddFlags): Promise<Record<string, unknown>> {
  const { login, server, name, template, host, location, zone, workspace, marginMode, balance } = flags;
  if (balance !== undefined) refuseTwoReadings('--balance', balance);
  const given = {
    login,
    server,
    name,
    template,
    host,
    location,
    zone,
    workspace,
    margin_mode: marginMode,
    balance: balance === undefined ? undefined : Number(balance),
  };
  if (flags.paper) return { ...given, driver: 'paper' };
  return {
    ...given,
    driver: 'mt5',
    login: login ?? (await askFor('--login', 'Login (the account number)')),
    server: server ?? (await askFor('--server', "Server (as in MT5's login dialog)")),
    password: await readPassword(flags),
  };
}

function askFor(option: string, question: string): Promise<string> {
  if (canAsk()) return ask(question);
  throw new Error(`${option} is required, or --paper for a simulated account.`);
}

/** Stops it, moves it and starts it. One that was stopped stays so, and one that cannot move is left running. */
export async function moveAccount(operator: Operator, named: string, flags: MoveFlags): Promise<void> {
  const { id: account, name } = await findAccount(operator, named);
  const call = (endpoint: `${'move' | 'stop' | 'start'}_account`, fields?: object) =>
    operator.call(endpoint, { account, ...fields });
  const move = () => call('move_account', { host: flags.host, host_is_off: flags.hostIsOff });

  // `account_running` is the last of its refusals, so this first try tells whether stopping is of any use.
  const moved = await move().catch(ignoring('account_running'));
  if (moved) return reportStart(operator, moved, flags);

  tell(`Stopping ${name}.`);
  // A host that is off cannot confirm it. The request to stop is stored all the same, and the move needs no more.
  await call('stop_account').catch(ignoring(flags.hostIsOff ? 'engine_unavailable' : undefined));
  try {
    tell(`Moved to ${(await move()).host ?? 'another host'}. Starting it.`);
  } catch (error) {
    tell('It could not be moved. Starting it where it was.');
    await call('start_account').catch(() => tell('That failed too: see `fillgate accounts status`.'));
    throw error;
  }
  await reportStart(operator, await call('start_account'), flags);
}

function ignoring(code: ErrorCode | undefined) {
  return (error: unknown): undefined => {
    if (!(error instanceof ApiError && error.code === code)) throw error;
  };
}

export async function renameAccount(operator: Operator, named: string, name: string, flags: OutputOptions) {
  const account = await reachAccount(operator, named);
  const renamed = await operator.call('rename_account', { account: account.id, name });
  print(flags, renamed, `${account.name} is now called ${renamed.name}.`);
}

export async function removeAccount(operator: Operator, named: string, flags: OutputOptions & { yes?: boolean }) {
  const account = await reachAccount(operator, named);
  if (!flags.yes) {
    const loss =
      account.driver === 'paper'
        ? 'Its books are deleted.'
        : 'Its trade record and notes are deleted. Its positions and orders stay open.';
    if (!(await confirm(printable(`Remove ${label(account)}? ${loss}`)))) throw new Error('Nothing was removed.');
  }
  const removed = await operator.call('remove_account', { account: account.id }).catch(async (error: unknown) => {
    // The refusal for a leader has its copier's id.
    if (!(error instanceof ApiError && error.code === 'wrong_status')) throw error;
    const { reworded } = await import('../runtime/rewording.js');
    throw new Error(await reworded(operator, error.message));
  });
  print(flags, removed, removed.message);
}
