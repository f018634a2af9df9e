/** Text as one word of a POSIX shell command, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w/][\w./:-]*$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
