import { ApiError, invalidField } from '../../platform/errors.js';
import { endOf, MAX_AHEAD_DAYS, type Moment } from '../calendar.js';
import { MomentReader, provenOrder } from './moments.js';
import { readWrittenTime } from './written-time.js';

/** A time that is given in a field of its own. `pastMs` is how long ago it may be. */
export function readTimeField(
  field: string,
  text: string,
  zone: string | undefined,
  nowMs: number,
  pastMs = 0,
): Moment {
  const written = readWrittenTime(text);
  if (!written) throw invalidField(field, 'must be a date with its year, and a time, such as 2027-01-08 13:30 UTC');
  const order = provenOrder([written]);
  const moment = new MomentReader(order === 'mixed' ? 'day_first' : order).read(written, zone);
  if ('why' in moment) {
    if (moment.ask === 'date_order')
      throw invalidField(field, 'can be read with the day or the month first. Write it as 2027-01-08');
    const problem = moment.ask ? { field: 'zone', message: 'is required' } : { field, message: moment.why };
    throw new ApiError('invalid_request', `${field} ${moment.why}.`, { problems: [problem] });
  }
  if (endOf(moment) <= nowMs - pastMs) throw invalidField(field, 'is in the past');
  if (moment.atMs > nowMs + MAX_AHEAD_DAYS * 86_400_000)
    throw invalidField(field, `is more than ${MAX_AHEAD_DAYS} days ahead`);
  return moment;
}
