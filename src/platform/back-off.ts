/** A wait that doubles with each failure. */
interface BackOff {
  firstMs: number;
  maxMs: number;
}

/** `earlierFailures` is 0 for the wait after the first failure. */
export function backOffMs({ firstMs, maxMs }: BackOff, earlierFailures: number): number {
  return Math.min(firstMs * 2 ** earlierFailures, maxMs);
}
