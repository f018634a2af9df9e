/** What the tests of notifications share. */
import { onTestFinished } from 'vitest';
import { bodyOf } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { startRecorder } from '../support/servers.mjs';

/** A workspace of its own, so that no test hears another's notices. */
export async function listening(stack) {
  const workspace = await stack.newWorkspace();
  const owner = await seedPerson(stack, { workspace: workspace.id });
  const base = `/v1/workspaces/${workspace.id}/channels`;
  const add = (fields) => bodyOf(owner.post(base, { name: 'Alarm', ...fields }));
  return {
    workspace,
    owner,
    base,
    add,
    account: await workspace.paperAccount({ name: 'Main' }),
    channels: () => bodyOf(owner.get(base)),
  };
}

export async function recorder(options?) {
  const server = await startRecorder(options);
  onTestFinished(() => server.stop());
  return { ...server, events: () => server.calls.flatMap(({ text }) => JSON.parse(text).data) };
}
