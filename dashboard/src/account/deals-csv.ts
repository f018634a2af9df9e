import { stringify } from 'csv-stringify/browser/esm/sync';
import type { Schemas } from '../api/client';

const COLUMNS =
  'time_utc ticket order position symbol type entry reason volume price profit commission swap fee magic comment';

/** A comment that starts like a formula stays text, and a loss stays a number. */
export function dealsCsv(deals: Schemas['DealView'][]): string {
  return stringify(deals, {
    columns: COLUMNS.split(' '),
    header: true,
    bom: true,
    quoted_string: true,
    escape_formulas: true,
    cast: { number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
}
