/** The gateway replaces a rule such as the daily loss whole, while a form sends only the parts that were edited. */
type Tree = Record<string, unknown>;

const isRule = (value: unknown): value is Tree => value instanceof Object && !Array.isArray(value);
const isSize = (part: string) => part === 'percent' || part === 'amount';
/** A rule that is left without its main number is off. */
const isMain = (part: string) => isSize(part) || part === 'days' || part === 'losses';

/**
 * Gives each edited rule its other parts from `latest`. In `edits`, null is a field that was emptied, and a rule's
 * `unit` comes with its new size, or with none to remove it.
 */
export function wholeRules(edits: object, latest: object): Tree {
  const rules = Object.entries(edits).map(([name, edit]: [string, unknown]) => {
    if (!isRule(edit)) return [name, edit];
    const found = (latest as Tree)[name];
    const stored = isRule(found) ? found : {};
    const kept = Object.entries(stored).filter(([part]) => !('unit' in edit && isSize(part)));
    const parts = Object.entries({ ...Object.fromEntries(kept), ...wholeRules(edit, stored) }).filter(
      ([part, value]) => part !== 'unit' && value !== null,
    );
    return [name, parts.some(([part]) => isMain(part)) ? Object.fromEntries(parts) : null];
  });
  return Object.fromEntries(rules) as Tree;
}
