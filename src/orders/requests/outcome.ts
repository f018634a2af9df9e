/** Reads the fill and the retcode out of a request that has ended. */
import type { StoredRequest } from './request.entity.js';
import { SUCCEEDED } from './stages.js';

/**
 * Falls back on the volume that was sent: a broker can report a fill without one, and a person who settles a request
 * gives none.
 */
export function filledLots({ stage, result, sent, intent }: StoredRequest): number {
  if (!SUCCEEDED.includes(stage)) return 0;
  const reported = result && 'volume' in result ? result.volume : 0;
  return reported || (sent?.volume ?? ('volume' in intent ? intent.volume : 0));
}

/** 0 where it is not known. */
export function fillPrice({ result }: StoredRequest): number {
  return result && 'price' in result ? result.price : 0;
}

export function retcodeOf({ result }: StoredRequest): number | undefined {
  return result?.kind === 'answer' ? result.retcode : undefined;
}
