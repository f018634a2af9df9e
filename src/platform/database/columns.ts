/** The few kinds of column that entities use. */
import { Column, PrimaryColumn } from 'typeorm';

interface Options {
  nullable?: boolean;
  /** For a column that is not named after its property. */
  name?: string;
}

export const NULLABLE: Options = { nullable: true };

export const PrimaryId = () => PrimaryColumn('varchar', { length: 32 });
export const IdColumn = (options?: Options) => Column('varchar', { length: 32, ...options });
export const TextColumn = (length: number, options?: Options) => Column('varchar', { length, ...options });
export const TimeColumn = (options?: Options) => Column('datetime', { precision: 3, ...options });
export const CountColumn = (options?: Options) => Column('int', { ...options });
export const AmountColumn = (options?: Options) => Column('double', { ...options });
export const FlagColumn = () => Column('boolean');

/** Kept as text: MySQL's JSON type and MariaDB's differ in how they are read back. */
export const JsonColumn = (options?: Options) => Column('simple-json', { ...options });

/** For JSON that can pass 64 KB. */
export const LongJsonColumn = () =>
  Column('mediumtext', {
    transformer: { to: (value: unknown) => JSON.stringify(value), from: (text: string): unknown => JSON.parse(text) },
  });

/** Compares as bytes. Even the binary collations of text columns ignore trailing spaces. */
export const ExactColumn = (length: number, options?: Options) =>
  Column('varbinary', {
    length,
    transformer: { to: (text: unknown) => text, from: (bytes: Buffer | null) => bytes?.toString() ?? null },
    ...options,
  });

const SEALED = Symbol('Sealed');

/**
 * Marks a column whose values `Secrets` has sealed under the row's `id`, so that `secrets rotate` finds it.
 * `what` is a person's name for the secret, such as "broker password".
 */
export const Sealed = (what: string) => (entity: { id: string }, property: string) =>
  Reflect.defineMetadata(SEALED, what, entity.constructor, property);

export const whatIsSealed = (entity: object | string, property: string) =>
  Reflect.getMetadata(SEALED, entity, property) as string | undefined;
