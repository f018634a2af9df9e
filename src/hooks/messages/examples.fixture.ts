import { readFileSync } from 'node:fs';

/** The example messages of a page of the docs: in its code blocks, which a blank line divides. */
function examplesIn(page: string, language: string): string[] {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), 'utf8');
  const blocks = text.matchAll(new RegExp(`^\`\`\`${language}\\n([^\`]*)^\`\`\``, 'gm'));
  return Array.from(blocks, ([, block = '']) => block.trim().split(/\n\n/)).flat();
}

export const EXAMPLES = {
  fillgate: examplesIn('alert-messages.md', 'json'),
  pineconnector: examplesIn('alert-formats.md', 'text'),
  traderspost: examplesIn('alert-formats.md', 'json'),
};

/** The units that docs/alert-formats.md sets on its hook. */
export const UNITS = { risk: 'lots', levels: 'pips', entry: 'pips' } as const;
