import { api } from '../api/client';
import { State } from '../ui/badges';
import { moment } from '../ui/format';
import { Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';

export function Tasks() {
  const tasks = api.useQuery('get', '/v1/tasks');
  return (
    <Section title="Recurring tasks" hint="What the gateway does between calls. Its log has the details of a failure.">
      <Loaded query={tasks}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ name }) => name}
            empty="No task has run in the last week. Is a worker running?"
            columns={{
              Task: ({ name }) => name,
              Result: ({ result, overdue }) => <State of={overdue ? 'overdue' : result} />,
              'Last run': ({ last_run_at }) => moment(last_run_at),
              Took: ({ took_ms }) => `${took_ms} ms`,
              Process: ({ process }) => process,
              'Last failure': ({ last_error, last_failed_at }) =>
                last_failed_at && `${last_error ?? ''}, ${moment(last_failed_at)}`,
            }}
            figures={['Took']}
          />
        )}
      </Loaded>
    </Section>
  );
}
