import type { Command } from 'commander';
import type { Operator } from '../runtime/operator.js';
import { JSON_OPTION, print, table, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

async function usersOf({ services }: Operator) {
  return services.get((await import('../../access/people/users.service.js')).UsersService);
}

export function addUserCommands(program: Command): void {
  const users = program.command('users').description('manage the people who sign in to the dashboard');

  users
    .command('list')
    .description('list the people of all workspaces')
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, flags: OutputOptions) => {
        const { userView } = await import('../../access/people/people.dto.js');
        const found = (await (await usersOf(operator)).list()).map((user) => ({
          ...userView(user),
          password: user.passwordHash !== null,
        }));
        const yes = (flag: 'operator' | 'password' | 'totp') => (user: (typeof found)[number]) =>
          user[flag] ? 'yes' : 'no';
        const columns = { OPERATOR: yes('operator'), PASSWORD: yes('password'), CODES: yes('totp') };
        print(flags, found, table(found, { EMAIL: ({ email }) => email, ...columns }, 'Nobody is here yet.'));
      }),
    );

  users
    .command('reset-password')
    .description('sign a person out, void their password, and show a link that sets a new one')
    .argument('<email>')
    .option('--remove-totp', 'also stop asking them for codes, after a lost phone')
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, email: string, flags: OutputOptions & { removeTotp?: boolean }) => {
        const path = await (await usersOf(operator)).resetPassword(operator.principal, email, flags);
        const url = operator.baseUrl + path;
        print(flags, { url }, `${url}\n\nPass this link on. It works once, for a day.`);
      }),
    );

  users
    .command('operator')
    .description('let a person manage hosts and make workspaces in the dashboard')
    .argument('<email>')
    .option('--revoke', 'take that away')
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, email: string, flags: OutputOptions & { revoke?: boolean }) => {
        await (await usersOf(operator)).setOperator(operator.principal, email, !flags.revoke);
        print(flags, { email, operator: !flags.revoke }, `${email} is ${flags.revoke ? 'no' : 'an'} operator now.`);
      }),
    );
}
