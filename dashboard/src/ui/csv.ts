import { stringify } from 'csv-stringify/browser/esm/sync';

/** Text that starts like a formula stays text in a spreadsheet, and a loss stays a number. */
export function csvOf(rows: object[], columns?: string[]): string {
  return stringify(rows, {
    columns,
    header: true,
    bom: true,
    quoted_string: true,
    escape_formulas: true,
    cast: { number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
}

export function saveCsv(name: string, csv: string): void {
  const href = URL.createObjectURL(new Blob([csv], { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}
