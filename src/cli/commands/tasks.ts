import type { Command } from 'commander';
import type { Operator } from '../runtime/operator.js';
import { JSON_OPTION, print, table, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

export function addTasksCommand(program: Command): void {
  program
    .command('tasks')
    .description("list the gateway's recurring tasks, each with its last run and result")
    .option(...JSON_OPTION)
    .action(asOperator(list));
}

async function list(operator: Operator, flags: OutputOptions): Promise<void> {
  const tasks = await operator.call('list_tasks');
  const text = table(
    tasks,
    {
      TASK: ({ name }) => name,
      RESULT: ({ result, overdue }) => (overdue ? `${result}, overdue` : result),
      'LAST RUN': ({ last_run_at }) => last_run_at,
      MS: ({ took_ms }) => took_ms,
      PROCESS: ({ process }) => process,
      'LAST FAILURE': ({ last_error, last_failed_at }) => last_failed_at && `${last_error ?? ''} at ${last_failed_at}`,
    },
    'No task has run in the last week. Is a worker running?',
  );
  print(flags, tasks, text);
}
