/** Lists, makes, changes and ends copiers and their followers. */
import type { CopierView, FollowerView } from '../../copier/copier.views.js';
import { findAccount } from '../accounts/find.js';
import { confirm } from '../runtime/input.js';
import type { Operator } from '../runtime/operator.js';
import { print, printable, tell, type OutputOptions } from '../runtime/output.js';
import { rewording } from '../runtime/rewording.js';
import { rulesFrom, termsFrom, type RuleFlags, type TermFlags } from './options.js';
import { copiersTable, copierText, remarksOn } from './settings-text.js';

type FollowerFlags = OutputOptions & TermFlags & { copyOpen?: boolean; paused?: boolean };
type CreateFlags = FollowerFlags & RuleFlags & { leader: string; follower: string[] };
type EndingFlags = OutputOptions & { copies: keyof typeof ENDINGS; yes?: boolean };

const ENDINGS = {
  follow: 'Open copies close when the leader closes.',
  close: 'The gateway closes the open copies at the market price, as soon as it can.',
  leave: 'Open copies stay open, and are yours to close.',
};

/** Until the hosts are reached, every terminal looks disconnected. */
export async function reachCopier(operator: Operator, copier: string): Promise<CopierView> {
  await operator.reachHosts();
  return operator.call('get_copier', { copier });
}

async function findFollower(operator: Operator, copier: CopierView, named: string): Promise<FollowerView> {
  const { id, name } = await findAccount(operator, named, copier.workspace);
  const follower = copier.followers.find(({ account }) => account === id);
  if (!follower) throw new Error(printable(`${name} is no follower of ${copier.name}.`));
  return follower;
}

/** The account of `--follower`, if it was given. */
export async function onlyFollower(
  operator: Operator,
  copier: CopierView,
  named?: string,
): Promise<string | undefined> {
  return named === undefined ? undefined : (await findFollower(operator, copier, named)).account;
}

export async function tellRemarks(operator: Operator, copiers: CopierView[], flags: OutputOptions): Promise<void> {
  const remarks = flags.json ? [] : copiers.flatMap(remarksOn);
  const reword = await rewording(
    operator,
    remarks.map(({ message }) => message),
  );
  for (const { about, message } of remarks) tell(`${about}: ${reword(message)}`);
}

async function report(operator: Operator, copier: CopierView, flags: OutputOptions): Promise<void> {
  print(flags, copier, copierText(copier));
  await tellRemarks(operator, [copier], flags);
}

export async function list(operator: Operator, flags: OutputOptions & { workspace?: string }): Promise<void> {
  await operator.reachHosts();
  const hasWorkspace = operator.principal.grants.length > 0;
  const copiers = hasWorkspace ? await operator.call('list_copiers', { workspace: flags.workspace }) : [];
  print(flags, copiers, copiersTable(copiers));
  await tellRemarks(operator, copiers, flags);
}

export async function create(operator: Operator, name: string, flags: CreateFlags): Promise<void> {
  const { id: leader, workspace } = await findAccount(operator, flags.leader);
  const followers = [];
  for (const named of flags.follower) {
    const { id: account } = await findAccount(operator, named, workspace);
    followers.push({ account, ...termsFrom(flags) });
  }
  await operator.reachHosts();
  const asked = { workspace, name, leader, followers, ...rulesFrom(flags), copy_open: flags.copyOpen };
  await report(operator, await operator.call('create_copier', asked), flags);
}

export async function update(operator: Operator, named: string, flags: OutputOptions & RuleFlags & { name?: string }) {
  requireChange(flags);
  const { id: copier, filters } = await reachCopier(operator, named);
  const asked = { copier, name: flags.name, ...rulesFrom(flags, filters) };
  await report(operator, await operator.call('update_copier', asked), flags);
}

/** A host that does not answer must not delay it, so hosts are reached only afterwards. */
export async function pause(operator: Operator, copier: string, flags: OutputOptions): Promise<void> {
  const { id } = await operator.call('pause_copier', { copier });
  await report(operator, await reachCopier(operator, id), flags);
}

export async function resume(operator: Operator, copier: string, flags: OutputOptions): Promise<void> {
  await operator.reachHosts();
  await report(operator, await operator.call('resume_copier', { copier }), flags);
}

export async function remove(operator: Operator, named: string, flags: EndingFlags): Promise<void> {
  const { id: copier, name } = await operator.call('get_copier', { copier: named });
  await confirmEnding(`Delete ${name}?`, flags);
  const deleted = await operator.call('delete_copier', { copier, copies: flags.copies });
  const stays = deleted.status === 'ending' ? ' It stays in the list until they have closed.' : '';
  const copies = stays || flags.copies !== 'follow' ? ` ${ENDINGS[flags.copies]}` : '';
  print(flags, deleted, printable(`${name} is deleted.${copies}${stays}`));
}

export async function addFollower(operator: Operator, named: string, follower: string, flags: FollowerFlags) {
  const { id: copier, workspace } = await reachCopier(operator, named);
  const { id: account } = await findAccount(operator, follower, workspace);
  const asked = { copier, account, ...termsFrom(flags), copy_open: flags.copyOpen };
  await report(operator, await operator.call('add_follower', asked), flags);
}

export async function updateFollower(operator: Operator, named: string, follower: string, flags: FollowerFlags) {
  requireChange(flags);
  const copier = await reachCopier(operator, named);
  const { account } = await findFollower(operator, copier, follower);
  const asked = { copier: copier.id, account, ...termsFrom(flags), paused: flags.paused };
  await report(operator, await operator.call('update_follower', asked), flags);
}

export async function removeFollower(operator: Operator, named: string, follower: string, flags: EndingFlags) {
  const copier = await reachCopier(operator, named);
  const { account, name } = await findFollower(operator, copier, follower);
  await confirmEnding(`Take ${name} off ${copier.name}?`, flags);
  const after = await operator.call('remove_follower', { copier: copier.id, account, copies: flags.copies });
  const stays = after.followers.some((each) => each.account === account);
  const copies = stays || flags.copies !== 'follow' ? ` ${ENDINGS[flags.copies]}` : '';
  print(flags, after, printable(`${name} is taken off ${copier.name}.${copies}`));
}

export async function confirmFollower(
  operator: Operator,
  named: string,
  follower: string,
  flags: OutputOptions & { yes?: boolean },
): Promise<void> {
  const copier = await reachCopier(operator, named);
  const { account, name, to_confirm: objections } = await findFollower(operator, copier, follower);
  if (objections.length === 0) {
    print(flags, copier, printable(`There is nothing to confirm for ${name}.`));
    return;
  }
  for (const { message } of objections) tell(message);
  const question = printable(`Copy ${copier.leader_name} to ${name} all the same?`);
  if (!flags.yes && !(await confirm(question))) throw new Error('Nothing was confirmed.');
  await report(operator, await operator.call('confirm_follower', { copier: copier.id, account }), flags);
}

async function confirmEnding(question: string, { copies, yes }: EndingFlags): Promise<void> {
  if (!yes && !(await confirm(printable(`${question} ${ENDINGS[copies]}`)))) throw new Error('Nothing was changed.');
}

function requireChange(flags: object): void {
  if (Object.keys(flags).every((flag) => flag === 'json'))
    throw new Error('Give an option that says what to change. Add --help to see them.');
}
