import { Copyable, Section } from '../ui/layout';

const json = (value: object) => JSON.stringify(value, null, 2);

export function ClientSetUps({ apiKey = 'YOUR_KEY' }: { apiKey?: string }) {
  const url = `${location.origin}/mcp`;
  const vsCode = {
    inputs: [{ id: 'key', type: 'promptString', description: 'Fillgate API key', password: true }],
    servers: { fillgate: { type: 'http', url, headers: { Authorization: 'Bearer ${input:key}' } } },
  };
  return (
    <>
      <Copyable
        label="Claude Code"
        text={`claude mcp add --transport http fillgate ${url} --header "Authorization: Bearer ${apiKey}"`}
      />
      <Copyable
        label="Cursor, in ~/.cursor/mcp.json"
        text={json({ mcpServers: { fillgate: { url, headers: { Authorization: `Bearer ${apiKey}` } } } })}
      />
      <Copyable label="VS Code, in .vscode/mcp.json" text={json(vsCode)} />
    </>
  );
}

export function AiApps() {
  return (
    <Section title="Connect with an API key" hint="Give each app a key of its own, with only the scopes that it needs.">
      <ClientSetUps />
    </Section>
  );
}
