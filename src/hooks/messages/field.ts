import { LARGEST_NUMBER, SMALLEST_NUMBER } from '../../execution/instructions/instruction.js';
import { nearest } from '../../market/spelling.js';
import { readIsoTimeMs } from '../../platform/api/iso-time.js';
import { isRecord } from '../../platform/api/validate.js';
import { DECIMAL_COMMA, NoValue, UNFILLED, didYouMean, listed, quoted, refuse } from './problem.js';

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** One value of an alert, in any format, with the name that a refusal calls it by. */
export class Field {
  constructor(
    readonly name: string,
    readonly value: unknown,
  ) {}

  get given(): boolean {
    return this.value !== undefined;
  }

  get blank(): boolean {
    return this.value == null || (typeof this.value === 'string' && this.value.trim() === '');
  }

  /** `rest` ends a sentence that starts with the field's name. */
  refuse(rest: string): never {
    refuse(`\`${this.name}\` ${rest}`);
  }

  private lackValue(rest: string): never {
    throw new NoValue(`\`${this.name}\` ${rest}`);
  }

  optional<Value>(read: (field: Field) => Value): Value | undefined {
    return this.given ? read(this) : undefined;
  }

  /** Whether it is this word, in any letter case. */
  says(word: string): boolean {
    return typeof this.value === 'string' && fold(this.value) === word;
  }

  word<const Word extends string>(words: readonly Word[], aliases: Record<string, Word> = {}): Word {
    const typed = typeof this.value === 'string' ? fold(this.value) : '';
    const word = Object.hasOwn(aliases, typed) ? aliases[typed] : words.find((known) => known === typed);
    return word ?? this.expected(`one of ${listed(words)}`, typed && didYouMean(nearest(typed, words)));
  }

  flag(): boolean {
    return typeof this.value === 'boolean' ? this.value : this.word(['true', 'false']) === 'true';
  }

  /** One line, trimmed. A placeholder that was not filled in passes as its characters. */
  text(maxLength: number): string {
    const { value } = this;
    if (typeof value !== 'string' && !Number.isSafeInteger(value)) this.expected('text in double quotes');
    const text = String(value).trim();
    if (text === '') this.refuse('is empty.');
    if (text.length > maxLength) this.refuse(`must have at most ${maxLength} characters.`);
    if (/[\p{Cc}\p{Cs}]/u.test(text)) this.refuse('must be one line, without control or broken characters.');
    return text;
  }

  get numeric(): boolean {
    return typeof this.value === 'number' || (typeof this.value === 'string' && NUMBER.test(this.value.trim()));
  }

  get zero(): boolean {
    return this.numeric && Number(this.value) === 0;
  }

  number(): number {
    // Adding 0 turns -0 into 0.
    if (this.numeric) return Number(this.value) + 0;
    const typed = typeof this.value === 'string' ? this.value.trim() : '';
    if (this.value === null || /^(?:nan|na|null)$/i.test(typed)) {
      this.lackValue('is NaN or null, not a number. The plot or variable behind it had no value when the alert fired.');
    }
    if (this.given && this.blank) this.lackValue('is empty. It needs a number, or a placeholder that gives one.');
    if (/^[+-]?[\d.]*,[\d.,]+$/.test(typed)) this.refuse(DECIMAL_COMMA);
    return this.expected('a number, such as 1.5, with no unit or sum');
  }

  positive(max = LARGEST_NUMBER): number {
    const number = this.number();
    if (number <= 0) this.refuse('must be above 0.');
    if (number < SMALLEST_NUMBER) this.refuse('is too close to 0.');
    if (number > max) this.refuse(`must be at most ${max}.`);
    return number;
  }

  zeroOrMore(): number {
    if (this.number() < 0) this.refuse('must be 0 or more.');
    return this.number() === 0 ? 0 : this.positive();
  }

  whole(min: number, max: number): number {
    const number = this.number();
    if (!Number.isInteger(number) || number < min || number > max) {
      this.refuse(`must be a whole number from ${min} to ${max}.`);
    }
    return number;
  }

  /** UTC milliseconds of an ISO time, or of epoch seconds or milliseconds. A bare date stands for its end. */
  timeMs(): number {
    const epoch = this.numeric ? this.number() : NaN;
    if (epoch >= 1e9 && epoch < 1e10) return Math.round(epoch * 1000);
    if (epoch >= 1e12 && epoch < 1e13) return Math.round(epoch);
    const ms = typeof this.value === 'string' ? readIsoTimeMs(this.value, 'end') : undefined;
    if (ms !== undefined && ms >= 0 && ms < 1e14) return ms;
    return this.expected('a time such as 2027-03-02T09:15:04Z, or epoch seconds or milliseconds');
  }

  member(name: string): Field {
    const value = isRecord(this.value) && Object.hasOwn(this.value, name) ? this.value[name] : undefined;
    return new Field(this.name ? `${this.name}.${name}` : name, value);
  }

  get memberNames(): string[] {
    return isRecord(this.value) ? Object.keys(this.value) : [];
  }

  /** Checks that it is an object with no members but these. */
  object(names: readonly string[], example: string): void {
    if (this.says('clear')) this.refuse('cannot be cleared here: only modify clears a level, trailing or break_even.');
    if (!isRecord(this.value)) this.expected(`an object such as ${example}`);
    const unknown = this.memberNames.find((name) => !names.includes(name));
    if (unknown === undefined) return;
    const hint = didYouMean(nearest(unknown, names));
    this.refuse(`has an unknown field ${quoted(unknown)}.${hint} It takes: ${listed(names)}.`);
  }

  /** The one of these members that it has. */
  oneOf<const Name extends string>(names: readonly Name[]): [Name, Field] {
    const [name, second] = names.filter((candidate) => this.member(candidate).given);
    if (name === undefined || second !== undefined) this.refuse(`needs exactly one of ${listed(names)}.`);
    return [name, this.member(name)];
  }

  items(max: number): Field[] {
    if (!Array.isArray(this.value)) this.expected('a list in square brackets');
    if (this.value.length === 0 || this.value.length > max) this.refuse(`must have 1 to ${max} items.`);
    return this.value.map((item, index) => new Field(`${this.name}[${index}]`, item));
  }

  expected(what: string, hint = ''): never {
    if (!this.given) this.refuse(`is required: ${what}.`);
    if (typeof this.value === 'string' && this.value.includes('{{')) this.refuse(UNFILLED);
    this.refuse(`must be ${what}.${hint}`);
  }
}

/** "Close All" is `close_all`. */
function fold(word: string): string {
  return word
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}
