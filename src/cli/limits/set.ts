import { requirePreset } from '../../guard/limits/presets/find-preset.js';
import type { LimitsReport } from '../../guard/limits/setting.dto.js';
import { reachAccount } from '../accounts/find.js';
import { canAsk, confirm } from '../runtime/input.js';
import type { Operator } from '../runtime/operator.js';
import { print, tell, type OutputOptions } from '../runtime/output.js';
import { changesFrom } from './settings.js';
import { reportText } from './show.js';

export interface SetFlags extends OutputOptions {
  also?: string[];
  test?: boolean;
}

export async function setLimits(operator: Operator, named: string, settings: string[], flags: SetFlags): Promise<void> {
  // Symbols and a starting balance are checked at the terminal.
  const { id: account } = await reachAccount(operator, named);
  const others: string[] = [];
  for (const other of flags.also ?? []) others.push((await reachAccount(operator, other)).id);
  const changes = changesFrom(settings, { ...(await operator.call('get_account_limits', { account })) });
  // With `also_accounts`, even an empty one, the answer is a report.
  const change = async (isTest?: boolean) =>
    (await operator.call('change_account_limits', {
      ...changes,
      ...(isTest && { test: true }),
      account,
      also_accounts: others,
    })) as LimitsReport;

  if (!flags.test && canAsk()) await confirmIfClosing(await change(true));
  const report = await change(flags.test);
  const isPlain = others.length === 0 && !report.test;
  print(flags, isPlain ? report.accounts[0]?.limits : report, reportText(report));
  for (const { name, warnings } of report.accounts) for (const warning of warnings) tell(`${name}: ${warning}`);
  if (typeof changes.preset === 'string')
    tell(`Read what it does not cover with \`fillgate limits presets ${requirePreset(changes.preset).id}\`.`);
}

async function confirmIfClosing({ accounts }: LimitsReport): Promise<void> {
  const closing = accounts.filter(({ preview }) => preview?.closes_now.length).map(({ name }) => name);
  if (closing.length === 0) return;
  tell(`These limits are reached already on ${closing.join(', ')}. Setting them closes what is open there.`);
  if (!(await confirm('Set them all the same?'))) throw new Error('Nothing was changed.');
}
