import { api, at, http, type BodyOf } from '../api/client';
import { useAccountName, useSession } from '../api/session';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Copyable, Loaded, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { AFTER_REVOKING, BUDGET_FIELDS, describeBounds } from './grants';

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
    <>
      <Connections />
      <Section
        title="Connect by signing in"
        hint="In Claude or ChatGPT, add a custom connector with this address. They need it to be public and on HTTPS. Claude Code, Cursor and VS Code take it too."
      >
        <Copyable label="MCP address" text={`${location.origin}/mcp`} />
      </Section>
      <Section
        title="Connect with an API key"
        hint="Give each app a key of its own, with only the scopes that it needs."
      >
        <ClientSetUps />
      </Section>
    </>
  );
}

function Connections() {
  const path = { workspace: useSession().workspace.id };
  const connections = api.useQuery('get', '/v1/workspaces/{workspace}/connections', at(path));
  const nameOf = useAccountName();
  return (
    <Section title="Connected apps">
      <Loaded query={connections}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ id }) => id}
            empty="None yet. Paste the address below into your chat app, and sign in."
            columns={{
              App: ({ app, redirect_host }) => `${app} (${redirect_host})`,
              Person: ({ email }) => email,
              May: ({ scopes }) => scopes.join(', '),
              Bounds: (connection) => describeBounds(connection, nameOf),
              'Last used': ({ last_used_at }) => moment(last_used_at),
              Log: ({ id }) => <To path={`/settings/trades/${id}`}>Trades</To>,
            }}
            actions={({ id, app, budget }) => {
              const here = at({ ...path, connection: id });
              return (
                <>
                  <Action<BodyOf<'set_connection_budget'>, unknown>
                    label="Budget"
                    title={`The budget of ${app}`}
                    verb="Save"
                    needs="manage"
                    fields={BUDGET_FIELDS}
                    initial={budget ?? {}}
                    send={(body) =>
                      http.PUT('/v1/workspaces/{workspace}/connections/{connection}/budget', { ...here, body })
                    }
                  />
                  <Action
                    label="Revoke"
                    title={`Disconnect ${app}`}
                    needs="read"
                    color="red"
                    send={() => http.DELETE('/v1/workspaces/{workspace}/connections/{connection}', here)}
                  >
                    {`It is refused from its next call on. ${AFTER_REVOKING}`}
                  </Action>
                </>
              );
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
