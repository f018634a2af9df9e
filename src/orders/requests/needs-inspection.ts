import type { StoredRequest } from './request.entity.js';

/**
 * Whether the guard must check a request. Exits skip it, except a change of levels: a stop that was tighter when it was
 * asked for may be wider by the time that it is sent.
 */
export function needsInspection({ exposure, intent }: Pick<StoredRequest, 'exposure' | 'intent'>): boolean {
  return intent.kind === 'levels' ? !intent.tighten_only : exposure !== 'exit';
}
