import type { Check } from '../../protocol/methods.js';
import { printable } from './output.js';

const LABELS: Record<Check['outcome'], string> = { ok: 'ok', warning: 'warning', failed: 'FAILED' };
const LABEL_WIDTH = 9;

/** One line for each finding, with its fix below it. */
export function formatChecks(checks: Check[]): string {
  const lines = checks.flatMap(({ name, outcome, detail, fix }) => [
    `${LABELS[outcome].padEnd(LABEL_WIDTH)}${name}: ${detail}`,
    ...(fix ? [`${' '.repeat(LABEL_WIDTH)}Fix: ${fix}`] : []),
  ]);
  return lines.map(printable).join('\n');
}
