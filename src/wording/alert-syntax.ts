/** A message about an alert quotes pieces of JSON. This puts them in backticks, so that they are shown as typed. */

/** JSON up to this depth, where a placeholder's braces count as two. */
const objectOf = (depth: number): string => `\\{(?:[^{}]${depth > 1 ? `|${objectOf(depth - 1)}` : ''})*\\}`;
const SYNTAX = new RegExp(`\`[^\`]*\`|(?:"\\w+":)?${objectOf(5)}|"\\w+":(?:"[^"]*"|\\w+(?:\\.\\d+)?)|"[^"]*"`, 'g');

/** A program is told the setting's name and values. A person finds both on the settings page. */
const UNIT_SETTING = /Set the hook's `units\.\w+` to .*?(?=, or (?:write|add) )/;
/** It shows how to write a time, so it must not be turned into the reader's own format. */
const SAMPLE_TIME = /(?<=such as )\d{4}-[\d-]+T[\d:]+Z/g;

export function withSyntaxAsCode(message: string): string {
  return message
    .replace(UNIT_SETTING, "Choose it in the hook's settings")
    .replace("the hook's `format`", "the hook's format")
    .replace(SAMPLE_TIME, '`$&`')
    .replace(SYNTAX, (found) => (/^(`|"[^"]*"$)/.test(found) ? found : `\`${found}\``));
}
