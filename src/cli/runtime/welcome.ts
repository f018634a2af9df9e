/** What `fillgate up` makes on its first run, and what it tells the person. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INestApplicationContext } from '@nestjs/common';
import type { KeyView, NewKeyView } from '../../access/access.dto.js';
import type { AccountRecordView } from '../../accounts/accounts.dto.js';
import { SCOPES } from '../../platform/principal.js';
import { shellWord } from '../../platform/shell-word.js';
import { Operator } from './operator.js';
import { writePrivateFile } from './settings.js';

export interface Welcome {
  url: string;
  mcp_url: string;
  api_key: string;
  workspace: string;
  account: string;
}

const welcomeFile = (dataDir: string) => join(dataDir, 'welcome.json');

/** The key comes last and marks the end, so that a first run that was cut short is finished by the next. */
export async function setUpOnce(services: INestApplicationContext, dataDir: string): Promise<void> {
  let operator = await Operator.on(services);
  if (operator.principal.grants.length === 0) {
    await operator.createWorkspace('Default', 'owner@localhost');
    operator = await Operator.on(services);
  }
  if ((await operator.call<KeyView[]>('list_keys')).length > 0) return;

  const workspace = operator.principal.grants[0]?.workspace;
  const [existing] = await operator.call<AccountRecordView[]>('list_accounts', { workspace });
  const account =
    existing ??
    (await operator.call<AccountRecordView>('create_account', { workspace, driver: 'paper', name: 'Paper' }));
  const { key } = await operator.call<NewKeyView>('create_key', { workspace, name: 'First key', scopes: SCOPES });
  writePrivateFile(welcomeFile(dataDir), JSON.stringify({ api_key: key, workspace, account: account.id }));
}

/**
 * Brings the addresses in welcome.json up to date, and returns what to try next.
 * It does not yield, so whoever has been told that the gateway is ready finds the file complete.
 */
export function announce(dataDir: string, url: string): string {
  const file = welcomeFile(dataDir);
  const heading = `\nFillgate is up.\n\n  REST  ${url}/v1  (reference: ${url}/docs)\n  MCP   ${url}/mcp\n`;
  if (!existsSync(file)) return `${heading}\nTo make an API key: fillgate keys create --name NAME\n`;

  const welcome: Welcome = { ...(JSON.parse(readFileSync(file, 'utf8')) as Welcome), url, mcp_url: `${url}/mcp` };
  writePrivateFile(file, `${JSON.stringify(welcome, null, 2)}\n`);
  // The key itself is not printed: this output often ends up in a log.
  return `${heading}
Your API key and paper account are in ${file}. To trade, in another terminal:

  KEY=$(node -p 'require(process.argv[1]).api_key' ${shellWord(file)})
  curl ${url}/v1/accounts/${welcome.account}/orders \\
    -H "Authorization: Bearer $KEY" -H 'Idempotency-Key: first-trade' \\
    -d '{"symbol":"EURUSD","type":"buy","volume":0.1}'

To let Claude Code trade it:

  claude mcp add --transport http fillgate ${url}/mcp --header "Authorization: Bearer $KEY"

Ctrl-C stops everything.
`;
}
