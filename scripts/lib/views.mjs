/** Builds the views that a chat app shows. Each is one document, since such an app lets it load nothing. */
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import writeFileAtomic from 'write-file-atomic';
import { ROOT } from './run.mjs';

const SOURCE = join(ROOT, 'dashboard/src/chat');
const OUTPUT = join(ROOT, 'dist/views');
const VIEWS = ['overview', 'trade', 'performance'];

export async function buildViews() {
  mkdirSync(OUTPUT, { recursive: true });
  const styles = readFileSync(join(SOURCE, 'styles.css'), 'utf8').replace(/\s+/g, ' ');
  for (const name of VIEWS) {
    const input = join(SOURCE, `${name}.ts`);
    const { output } = await build({ input, write: false, output: { format: 'iife', minify: true } });
    const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Fillgate</title>
<style>${styles}</style>
</head>
<body><main></main><script>${output[0].code}</script></body>
</html>
`;
    await writeFileAtomic(join(OUTPUT, `${name}.html`), html);
  }
}
