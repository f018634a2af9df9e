import { pino, type Logger } from 'pino';

export type Log = Logger;
export const Log = Symbol('Log');

/** JSON lines, or readable ones on a terminal. */
export async function createLog(level: string, stream: NodeJS.WriteStream = process.stdout): Promise<Log> {
  const options = {
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
    serializers: { err: describeError },
  };
  if (!stream.isTTY) return pino(options, stream);
  const { build } = await import('pino-pretty');
  return pino(options, build({ destination: stream, singleLine: true, translateTime: 'SYS:HH:MM:ss' }));
}

/** Named fields only: drivers hang queries, their parameters and whole connection options on their errors. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.constructor.name, message: error.message, code: errorCode(error), stack: error.stack };
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
