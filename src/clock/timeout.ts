interface Wait {
  /** May be `Infinity`. */
  milliseconds: number;
  /** Once it is aborted, the wait ends with its reason. */
  signal?: AbortSignal;
}

/** When the time is up, the wait ends with this error, with undefined for `false`, or as `fallback` does. */
interface Expiry<Fallback> {
  message?: Error | string | false;
  fallback?: () => Fallback | PromiseLike<Fallback>;
}

export interface Timeout {
  <Result>(work: PromiseLike<Result>, options: Wait & { message: false }): Promise<Result | undefined>;
  <Result, Fallback = never>(work: PromiseLike<Result>, options: Wait & Expiry<Fallback>): Promise<Result | Fallback>;
}

/**
 * Stops waiting for work that takes too long. The work itself goes on. An order passes several of these, so no error is
 * built before the time is up: `p-timeout` builds one, with its stack, for every wait.
 */
export function timeoutWith(after: (ms: number, run: () => void) => { cancel(): void }): Timeout {
  return (work: PromiseLike<unknown>, { milliseconds, signal, message, fallback }: Wait & Expiry<unknown>) =>
    new Promise((resolve, reject) => {
      const endBy = (settle: (outcome: unknown) => void) => (outcome: unknown) => {
        timer?.cancel();
        signal?.removeEventListener('abort', abort);
        settle(outcome);
      };
      const abort = () => endBy(reject)(signal?.reason);
      const expire = () => {
        if (fallback) return fallback();
        if (message === false) return undefined;
        throw message instanceof Error ? message : new Error(message ?? `Timed out after ${milliseconds} ms.`);
      };
      const timer =
        milliseconds === Infinity
          ? undefined
          : after(milliseconds, () => endBy(resolve)(Promise.resolve().then(expire)));
      work.then(endBy(resolve), endBy(reject));
      if (signal?.aborted) abort();
      else signal?.addEventListener('abort', abort);
    });
}
