import { QueryClient } from '@tanstack/react-query';
import createFetchClient from 'openapi-fetch';
import createQueryClient from 'openapi-react-query';
import type { components, operations, paths } from './schema';

export type Schemas = components['schemas'];
export type BodyOf<Id extends keyof operations> = operations[Id] extends {
  requestBody?: { content: { 'application/json': infer Body } };
}
  ? Body
  : never;

type ErrorDetails = Pick<Schemas['ErrorBody'], 'problems' | 'facts' | 'cure'>;

/** An answer from 400 up. Without a status, no answer came, and the call may or may not have been taken. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status?: number,
    readonly code?: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
  }
}

const ME = ['get', '/v1/me'] as const;
export const isSignedOut = (error: unknown) => error instanceof Refusal && error.status === 401;

export const queries = new QueryClient({
  defaultOptions: {
    // A browser that believes itself offline can still reach a gateway on its own machine, and no trade may be queued.
    queries: { networkMode: 'always', retry: false, refetchInterval: 5000 },
    mutations: { networkMode: 'always' },
  },
});

const CALL_TIMEOUT_MS = 45_000;
const NO_ANSWER = 'The gateway does not answer. Check that it is running, and your connection.';

export const http = createFetchClient<paths>({
  headers: { 'X-Requested-With': 'fillgate', Prefer: 'error-details' },
  fetch: (request) => fetch(request, { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) }),
});
http.use({
  async onResponse({ response, schemaPath }) {
    if (response.ok) return;
    if (response.status === 401 && schemaPath !== ME[1]) void queries.invalidateQueries({ queryKey: ME });
    const { message, error, ...details } = (await response.json().catch(() => ({}))) as Partial<Schemas['ErrorBody']>;
    throw message ? new Refusal(message, response.status, error, details) : new Refusal(NO_ANSWER);
  },
  onError: () => new Refusal(NO_ANSWER),
});

export const api = createQueryClient(http);

export async function answerOf<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  const { data } = await call;
  if (data === undefined) throw new Refusal(NO_ANSWER);
  return data;
}

/** The options of a call whose path has these parts. */
export const at = <Path>(path: Path) => ({ params: { path } });
