import { Badge, Code } from '@mantine/core';
import { api, type Schemas } from '../api/client';
import { moment } from '../ui/format';
import { Loaded, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { TwoLines } from './cells';

type Task = Schemas['RecurringTask'];

const needsLook = ({ result, overdue }: Task) => overdue || result === 'failed';

function Standing({ task: { result, overdue } }: { task: Task }) {
  if (overdue) return <Badge color="red">Overdue</Badge>;
  if (result === 'failed') return <Badge color="red">Failing</Badge>;
  return result === 'idle' ? <Badge color="gray">Nothing to do</Badge> : <Badge color="teal">Working</Badge>;
}

export function Tasks() {
  const tasks = api.useQuery('get', '/v1/tasks');
  return (
    <Section
      title="Recurring tasks"
      hint="What the gateway does in the background. One that fails or is overdue comes first, and the gateway's log has the details."
    >
      <Loaded query={tasks}>
        {(rows) => (
          <Rows
            rows={[...rows.filter(needsLook), ...rows.filter((task) => !needsLook(task))]}
            id={({ name }) => name}
            empty="No task has run in the last week. Is a worker running?"
            columns={{
              Task: ({ name }) => name,
              Status: (task) => <Standing task={task} />,
              'Last run': ({ last_run_at, took_ms, process }) => (
                <TwoLines below={`${took_ms} ms, on ${process.replace(/:(\d+)$/, ' (process $1)')}`}>
                  {moment(last_run_at)}
                </TwoLines>
              ),
              'Last failure': ({ last_error, last_failed_at }) =>
                last_failed_at && (
                  <TwoLines
                    below={
                      last_error && (
                        <>
                          In the log as <Code>{last_error}</Code>
                        </>
                      )
                    }
                  >
                    {moment(last_failed_at)}
                  </TwoLines>
                ),
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
