/** JSON-RPC: checking what comes in, and wording what goes wrong. Params are never logged: they can hold a password. */
import { createJSONRPCErrorResponse, JSONRPCServer } from 'json-rpc-2.0';
import type { Logger } from 'pino';
import { FAILURE_RPC_CODE, TerminalFailure } from '../../protocol/failure.js';
import { PARAMS, type Method, type Params, type Results } from '../../protocol/methods.js';
import type { FeedRecipient } from '../feed/account-sampler.js';

export type Handlers = {
  [M in Method]: (params: Params<M>, gateway: FeedRecipient) => Results[M] | Promise<Results[M]>;
};

export function createRpcServer(handlers: Handlers, log: Logger): JSONRPCServer<FeedRecipient> {
  const rpc = new JSONRPCServer<FeedRecipient>({
    errorListener: (message, err) => {
      if (!(err instanceof TerminalFailure)) log.error({ err }, message);
    },
  });
  rpc.mapErrorToJSONRPCErrorResponse = (id, error: unknown) => {
    const { code, message } = error instanceof TerminalFailure ? error : unexpected();
    return createJSONRPCErrorResponse(id, FAILURE_RPC_CODE, message, { failure: code });
  };
  for (const method of Object.keys(PARAMS) as Method[]) {
    rpc.addMethod(method, (params: unknown, gateway) => call(handlers, method, params, gateway));
  }
  return rpc;
}

function call<M extends Method>(handlers: Pick<Handlers, M>, method: M, params: unknown, gateway: FeedRecipient) {
  const parsed = PARAMS[method].safeParse(params ?? {});
  if (parsed.success) return handlers[method](parsed.data as Params<M>, gateway);
  const fields = parsed.error.issues.slice(0, 5).map((issue) => issue.path.join('.') || 'params');
  throw new TerminalFailure('bad_command', `The host cannot accept this ${method}. Check ${fields.join(', ')}.`);
}

/** The error's own text stays in the log: nobody has checked it for secrets. */
function unexpected(): TerminalFailure {
  return new TerminalFailure('terminal_error', "The call failed on the terminal host. The host's log says why.");
}
