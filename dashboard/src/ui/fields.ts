/** A form is a list of fields of a call's body. This turns what is typed in them into that body. */
import type { ReactNode } from 'react';
import { capitalized } from '../../../src/wording/for-person';
import { termFor } from '../../../src/wording/terms';
import { words } from './format';
import { readNumber, writeNumber } from './typed-number';

export type Path<Body> = {
  [Key in keyof Body & string]-?: NonNullable<Body[Key]> extends unknown[] | string | number | boolean
    ? Key
    : `${Key}.${Path<NonNullable<Body[Key]>>}`;
}[keyof Body & string];

export type Typed = Record<string, string | boolean | string[] | undefined>;

export interface Field<Name extends string = string> {
  name: Name;
  label: string;
  /**
   * `price` is a number in which 150.250 has one reading. `list` is words apart by commas. `symbol` and `symbols` offer
   * the brokers' names. Left out, it is a choice if there are options, and otherwise text.
   */
  kind?:
    | 'number'
    | 'price'
    | 'password'
    | 'switch'
    | 'checks'
    | 'radios'
    | 'list'
    | 'lines'
    | 'email'
    | 'datetime-local'
    | 'symbol'
    | 'symbols';
  /** The accounts whose brokers' symbols are offered. */
  accounts?: readonly string[] | ((typed: Typed) => readonly string[]);
  /** A heading above this field, for it and those that follow. */
  section?: string;
  options?: readonly (string | { value: string; label: string; description?: string })[];
  /** For checks: the name of another field, whose choice is neither offered here nor sent. */
  except?: string;
  hint?: string;
  /** Stands below the field, and follows what is typed. */
  note?: (typed: Typed) => ReactNode;
  /** It is rarely needed, so it is folded away below the others. */
  folded?: boolean;
  autoComplete?: string;
  required?: boolean;
  /** A switch that is on for false. Off, it counts as empty. */
  inverted?: boolean;
  /** Takes half a line. */
  half?: boolean;
  /** Sent when the field is left empty. */
  empty?: 0 | '' | null | [];
  /** A hidden field is never sent. */
  when?: (typed: Typed) => boolean;
  /** A number that may also be words or a {{placeholder}}, which are sent as text for the gateway to judge. */
  orText?: boolean;
  /** What is wrong with a value that could be read, if anything. */
  check?: (value: unknown) => string | undefined;
  /** Where only changes are sent, the fields of one group go together. */
  group?: string;
}

export type Fields<Body> = Field<Path<Body>>[];

type Tree = Record<string, unknown>;

export const isNumeric = (kind: Field['kind']) => kind === 'number' || kind === 'price';

export const shown = (fields: Field[], typed: Typed) => fields.filter(({ when }) => when?.(typed) ?? true);

export function zonesWith(chosen = 'UTC'): Field['options'] {
  const zones = new Set(['UTC', chosen, ...Intl.supportedValuesOf('timeZone')]);
  return [...zones].map((zone) => ({ value: zone, label: zone.replaceAll('_', ' ') }));
}

export function typedFrom(fields: Field[], body: object): Typed {
  const entries = fields.map(({ name, kind, options, required, empty, inverted }) => {
    const value = name.split('.').reduce<unknown>((part, key) => (part as Tree | undefined)?.[key], body);
    if (kind === 'switch') return [name, value === !inverted];
    if (kind === 'checks' || kind === 'symbols') return [name, value ?? []];
    if (Array.isArray(value)) return [name, value.join(', ')];
    if (typeof value === 'string') return [name, value];
    if (typeof value === 'number' && value !== empty)
      return [name, isNumeric(kind) ? writeNumber(value, kind) : String(value)];
    const first = required ? options?.[0] : undefined;
    return [name, typeof first === 'object' ? first.value : (first ?? '')];
  });
  return Object.fromEntries(entries) as Typed;
}

export function bodyFrom(fields: Field[], typed: Typed): { body: Tree; problems: Record<string, string> } {
  const body: Tree = {};
  const problems: Record<string, string> = {};
  for (const field of shown(fields, typed)) {
    const given = typed[field.name];
    const excepted = field.except && typed[field.except];
    const value = valueOf(field, Array.isArray(given) ? given.filter((each) => each !== excepted) : given);
    if (value === undefined) continue;
    const problem = value instanceof Object && 'problem' in value ? String(value.problem) : field.check?.(value);
    if (problem === undefined) place(body, field.name.split('.'), value);
    else problems[field.name] = problem;
  }
  return { body, problems };
}

/** `before` has what each field that was touched held at the time. */
export function changedFields(fields: Field[], before: Typed, typed: Typed): Field[] {
  const changed = fields.filter(({ name }) => name in before && String(before[name]) !== String(typed[name]));
  const groups = changed.flatMap(({ group }) => group ?? []);
  return fields.filter((field) => changed.includes(field) || groups.some((group) => group === field.group));
}

/** The gateway's problems by the field that each is shown at, and as sentences those that have no field here. */
export function placeProblems(fields: Field[], problems: readonly { field: string; message: string }[]) {
  const atFields: Record<string, string> = {};
  const elsewhere: string[] = [];
  for (const { field: path, message } of problems) {
    // The path can name an item of a list that is one field, or an object that is several.
    const field = fields.find(
      ({ name }) => name === path || path.startsWith(`${name}.`) || name.startsWith(`${path}.`),
    );
    if (field) atFields[field.name] ??= `${capitalized(message)}.`;
    else
      elsewhere.push(
        `${capitalized(termFor(path) ?? words(path.split('.').findLast((part) => !/^\d+$/.test(part)) ?? ''))} ${message}.`,
      );
  }
  return { atFields, elsewhere };
}

function valueOf({ kind, required, empty, orText, inverted }: Field, typed: Typed[string]): unknown {
  if (inverted) return typed === true ? false : empty;
  const given = typeof typed === 'string' && kind !== 'password' ? typed.trim() : typed;
  if (given === '' || (Array.isArray(given) && given.length === 0))
    return required ? { problem: 'This is needed.' } : empty;
  if (typeof given !== 'string') return given;
  if (kind === 'list') return given.split(/\s*[,;\n]\s*/).filter(Boolean);
  if (kind === 'datetime-local') return new Date(given).toISOString();
  return isNumeric(kind) && !(orText && /[a-z{]/i.test(given)) ? readNumber(given, kind) : given;
}

function place(tree: Tree, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length === 0) tree[key] = value;
  else place((tree[key] ??= {}) as Tree, rest, value);
}

/** The same field, for a body that holds the first one's under `key`. */
export const nestedIn =
  (key: string) =>
  ({ when, ...field }: Field): Field => ({
    ...field,
    name: `${key}.${field.name}`,
    when:
      when &&
      ((typed) =>
        when(Object.fromEntries(Object.entries(typed).map(([name, value]) => [name.replace(`${key}.`, ''), value])))),
  });
