/** Acting as a stack's operator. */
import { pino } from 'pino';
import { afterAll } from 'vitest';
import { Operator } from '../../dist/cli/runtime/operator.js';
import { openCore } from '../../dist/gateway/core.js';
import { parseSettings } from '../../dist/platform/config.js';
import { Program } from '../support/program.mjs';

/** A command that has yet to be run. `line` is split at spaces. */
export function command(stack, line: string, { env = {}, ...rest } = {}) {
  return new Program({ name: line, args: line.split(' '), env: { ...stack.env, ...env }, cwd: stack.folder, ...rest });
}

/** Unlike `stack.cli`, it takes `input` and `env`, and resolves whatever the exit code. */
export async function run(stack, line: string, options?: { input?: string; env?: object }) {
  const program = command(stack, line, options);
  const { code } = await program.run();
  const { stdout, stderr } = program;
  return { code, stdout, stderr, json: line.includes('--json') && stdout ? JSON.parse(stdout) : undefined };
}

/** Calls endpoints as the CLI does, but in this process, which spares two seconds each time. */
export async function useOperator(stack) {
  const core = await openCore({ ...parseSettings(stack.env), roles: [] }, pino({ level: 'silent' }));
  afterAll(() => core.close());
  const operator = await Operator.on(core.services);
  return async (endpoint: string, fields?: object) => {
    await operator.reachHosts();
    return operator.call(endpoint, fields);
  };
}
