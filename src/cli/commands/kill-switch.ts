import type { Command } from 'commander';
import pLimit from 'p-limit';
import type { AccountRecordView, KillSwitchView } from '../../accounts/accounts.dto.js';
import { ApiError } from '../../platform/errors.js';
import { ACCOUNT_HELP, findAccount, listAccounts, readStatus } from '../accounts/find.js';
import { START_TIMEOUT_S, followStart } from '../accounts/wait.js';
import { explain } from '../runtime/explain.js';
import type { Operator } from '../runtime/operator.js';
import { JSON_OPTION, print, table, tell, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

/** Enough that a few stuck terminals keep no other account waiting, and few enough for MySQL's pool. */
const AT_ONCE = 100;

interface SwitchFlags extends OutputOptions {
  all?: boolean;
  deviation?: string;
  lock?: boolean;
}

interface AccountOutcome {
  account: string;
  name: string;
  /** Null if the call failed before that was known. */
  engaged: boolean | null;
  flat?: boolean;
  message: string;
}
type SwitchState = Omit<AccountOutcome, 'account' | 'name'>;

export function addKillSwitchCommands(program: Command): void {
  const killSwitch = program.command('kill-switch').description('close everything and bar new trades');
  const command = (name: string, description: string) =>
    killSwitch
      .command(name)
      .description(description)
      .argument('[account]', ACCOUNT_HELP)
      .option('--all', 'every account of every workspace')
      .option(...JSON_OPTION);

  command('engage', 'bar entries, cancel every order and close every position, even while no gateway runs')
    .option('--deviation <points>', 'the slippage that its closes accept')
    .option('--lock', 'only a person can lift it (the default)')
    .option('--no-lock', 'a key or an app with the trade scope can lift it too')
    .action(asOperator(engage, { worker: true }));
  command('lift', 'allow entries again').action(asOperator(lift));
  command('status', 'show where it is engaged').action(asOperator(status));
}

async function engage(operator: Operator, named: string | undefined, flags: SwitchFlags): Promise<void> {
  const deviation = flags.deviation === undefined ? undefined : Number(flags.deviation);
  const inTurn = pLimit(AT_ONCE);
  const attempt = (account: AccountRecordView) =>
    inTurn(() => engageOne(operator, account, { deviation, lock: flags.lock ?? true }));
  const accounts = await choose(operator, named, flags);
  const linked = new Map(
    [...new Set(accounts.map(({ host }) => host))].map((host) => [host, operator.reachHosts(host)]),
  );

  const outcomes = await forEach(accounts, async (account) => {
    await linked.get(account.host);
    const first = await attempt(account);
    if (first.flat || !first.engaged || (await readStatus(operator, account)).status !== 'starting') return first;
    // There may be no gateway to close its positions once it has logged in.
    tell(`${account.name}: the switch is engaged. Waiting for its terminal, to close what is open.`);
    await followStart(operator, account, START_TIMEOUT_S);
    return attempt(account);
  });
  report(flags, outcomes);
  if (outcomes.every(({ flat }) => flat)) return;
  tell('Not every account is known to be flat. Now that this command ends, only a running gateway goes on closing.');
  process.exitCode = 1;
}

async function engageOne(operator: Operator, { id }: AccountRecordView, how: object): Promise<SwitchState> {
  try {
    const { flat, message } = await operator.call('engage_kill_switch', { account: id, ...how });
    return { engaged: true, flat, message };
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 'account_not_connected')) throw error;
    return { engaged: true, flat: false, message: error.message };
  }
}

async function lift(operator: Operator, named: string | undefined, flags: SwitchFlags): Promise<void> {
  await operator.reachHosts();
  const inTurn = pLimit(AT_ONCE);
  const outcomes = await forEach(await choose(operator, named, flags), async ({ id, kill_switch }) => {
    if (kill_switch.engaged) await inTurn(() => operator.call('lift_kill_switch', { account: id }));
    return { engaged: false, message: kill_switch.engaged ? 'Lifted.' : 'It was not engaged.' };
  });
  report(flags, outcomes);
  if (outcomes.some(({ engaged }) => engaged !== false)) process.exitCode = 1;
}

async function status(operator: Operator, named: string | undefined, flags: SwitchFlags): Promise<void> {
  const describe = ({ engaged, since }: KillSwitchView) => ({
    engaged,
    message: since === null ? 'Off.' : `Engaged since ${new Date(since * 1000).toISOString()}.`,
  });
  const accounts = await choose(operator, named, { all: named === undefined });
  report(
    flags,
    accounts.map(({ id, name, kill_switch }) => ({ account: id, name, ...describe(kill_switch) })),
  );
}

async function choose(operator: Operator, named: string | undefined, { all = false }: SwitchFlags) {
  if (all === (named !== undefined)) throw new Error('Give an account or --all.');
  return named === undefined ? listAccounts(operator) : [await findAccount(operator, named)];
}

/** All at once, and one account's failure is only its own. */
function forEach(accounts: AccountRecordView[], act: (account: AccountRecordView) => Promise<SwitchState>) {
  return Promise.all(
    accounts.map(async (account): Promise<AccountOutcome> => {
      const finding = await act(account).catch((error: unknown) => ({ engaged: null, message: explain(error) }));
      return { account: account.id, name: account.name, ...finding };
    }),
  );
}

function report(flags: OutputOptions, outcomes: AccountOutcome[]): void {
  const text = table(
    outcomes,
    { ID: ({ account }) => account, NAME: ({ name }) => name, 'KILL SWITCH': ({ message }) => message },
    'There are no accounts.',
  );
  print(flags, outcomes, text);
}
