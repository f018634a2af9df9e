import type { Command } from 'commander';
import type { KeyView } from '../../access/access.dto.js';
import { TOOLSETS } from '../../wording/toolsets.js';
import { JSON_OPTION, print, table, type OutputOptions } from '../runtime/output.js';
import { WORKSPACE_OPTION, asOperator } from './as-operator.js';

interface InWorkspace extends OutputOptions {
  workspace?: string;
}

interface KeyFlags extends InWorkspace {
  name: string;
  scopes: string;
  accounts?: string;
  paperOnly?: boolean;
  maxLots?: number;
  maxEntries?: number;
  approvalAbove?: number;
  maxRisk?: number;
  maxDailyLoss?: number;
  currency?: string;
  toolsets?: string;
  expires?: string;
  user?: string;
}

export function addAccessCommands(program: Command): void {
  addKeyCommands(program.command('keys').description('make, list and revoke API keys'));
  addWorkspaceCommands(program.command('workspaces').description('make and list workspaces'));
  addMemberCommands(program.command('members').description("manage a workspace's people"));
}

function addKeyCommands(keys: Command): void {
  keys
    .command('create')
    .description('make a key, and show it once')
    .requiredOption('--name <name>', 'what the key is for')
    .option('--scopes <list>', 'any of read, trade and manage, separated by commas', 'read')
    .option('--accounts <ids>', 'only these accounts, separated by commas')
    .option('--paper-only', 'it trades and manages only paper accounts, those to come too')
    .option('--max-lots <lots>', 'the largest entry', Number)
    .option('--max-entries <count>', 'entries a day, from midnight UTC', Number)
    .option('--approval-above <lots>', 'a larger entry waits for a person; with 0, all do', Number)
    .option('--max-risk <amount>', 'the most that its trades may lose at their stops, all together', Number)
    .option('--max-daily-loss <amount>', 'the most that it may lose in a day, from midnight UTC', Number)
    .option('--currency <code>', 'of those two amounts, such as USD')
    .option('--toolsets <list>', `show MCP clients only these tools: any of ${TOOLSETS.join(', ')} (default: all)`)
    .option('--expires <time>', 'an ISO date or time, UTC unless it names a zone')
    .option('--user <email>', "its holder (default: the workspace's first owner)")
    .option(...WORKSPACE_OPTION)
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, flags: KeyFlags) => {
        const { workspace, name, user, expires: expires_at } = flags;
        const [scopes, accounts, toolsets] = [flags.scopes, flags.accounts, flags.toolsets].map((list) =>
          list?.split(/[\s,]+/).filter(Boolean),
        );
        const budget = {
          max_lots_per_order: flags.maxLots,
          max_entries_per_day: flags.maxEntries,
          approval_above_lots: flags.approvalAbove,
          max_risk: flags.maxRisk,
          max_daily_loss: flags.maxDailyLoss,
          currency: flags.currency,
        };
        const made = await operator.call('create_key', {
          workspace,
          name,
          user,
          scopes,
          accounts,
          paper_only: flags.paperOnly,
          budget,
          toolsets,
          expires_at,
        });
        print(
          flags,
          made,
          `${made.key}\n\nThis is key ${made.id}, with ${made.scopes.join(', ')}. It is not shown again.`,
        );
      }),
    );

  keys
    .command('list')
    .description('list keys, without their secrets')
    .option(...WORKSPACE_OPTION)
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, flags: InWorkspace) => {
        const found = await operator.call('list_keys', { workspace: flags.workspace });
        const columns = {
          ID: (key: KeyView) => key.id,
          NAME: (key: KeyView) => key.name,
          ENDS: (key: KeyView) => key.ending,
          HOLDER: (key: KeyView) => key.holder,
          SCOPES: (key: KeyView) => key.scopes.join(',') + (key.paper_only ? ' (paper only)' : ''),
          'MAY NOW': (key: KeyView) => key.scopes_now.join(',') || 'nothing',
          TOOLSETS: (key: KeyView) => key.toolsets?.join(',') ?? 'all',
          'LAST USED': (key: KeyView) => key.last_used_at,
          EXPIRES: (key: KeyView) => (key.status === 'active' ? key.expires_at : key.status),
        };
        print(flags, found, table(found, columns, 'There are no keys.'));
      }),
    );

  keys
    .command('revoke')
    .description('refuse a key from its next call on, and suspend the hooks whose URL it was shown')
    .argument('<id>', "the key's id, key_...")
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, key: string, flags: OutputOptions) => {
        const revoked = await operator.call('revoke_key', { key });
        print(flags, revoked, `Revoked ${revoked.id}.`);
      }),
    );
}

function addWorkspaceCommands(workspaces: Command): void {
  workspaces
    .command('create')
    .description('make a workspace, whose accounts and keys no other can see')
    .argument('<name>')
    .requiredOption('--owner <email>', 'its first owner')
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, name: string, flags: OutputOptions & { owner: string }) => {
        const made = await operator.call('create_workspace', { name, owner: flags.owner });
        print(flags, made, `Made workspace ${made.id}.`);
      }),
    );

  workspaces
    .command('list')
    .description('list workspaces')
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, flags: OutputOptions) => {
        const found = await operator.call('list_workspaces');
        print(flags, found, table(found, { ID: ({ id }) => id, NAME: ({ name }) => name }, 'There are no workspaces.'));
      }),
    );
}

function addMemberCommands(members: Command): void {
  members
    .command('add')
    .description("add a person, or change a member's role")
    .argument('<email>')
    .option('--role <role>', 'owner, admin or member; a member can only read', 'member')
    .option(...WORKSPACE_OPTION)
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, email: string, flags: InWorkspace & { role: string }) => {
        const member = await operator.call('set_member', {
          workspace: flags.workspace,
          email,
          role: flags.role,
        });
        print(flags, member, `${member.email} now has the role ${member.role}.`);
      }),
    );

  members
    .command('remove')
    .description('remove a member and revoke their keys')
    .argument('<email>')
    .option(...WORKSPACE_OPTION)
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, email: string, flags: InWorkspace) => {
        const member = await operator.call('remove_member', { workspace: flags.workspace, email });
        print(flags, member, `Removed ${member.email}.`);
      }),
    );

  members
    .command('list')
    .description('list members')
    .option(...WORKSPACE_OPTION)
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, flags: InWorkspace) => {
        const found = await operator.call('list_members', { workspace: flags.workspace });
        print(
          flags,
          found,
          table(found, { EMAIL: ({ email }) => email, ROLE: ({ role }) => role }, 'There are no members.'),
        );
      }),
    );
}
