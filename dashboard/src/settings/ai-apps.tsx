import { Alert } from '@mantine/core';
import { api, at, http, type BodyOf } from '../api/client';
import { useMay, useSession } from '../api/session';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Copyable, Loaded, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Permissions, TwoLines } from './cells';
import { AFTER_REVOKING, BUDGET_FIELDS } from './grants';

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
  // Not this page's own address: an app's sign-in works only at the one that the gateway knows itself by.
  const { mcp_url } = useSession().me;
  const keys = useMay('manage') && <To path="/settings/keys">Create a key</To>;
  return (
    <>
      <Connections />
      <Section
        title="Connect by signing in"
        hint="Add this address to your app as a custom connector or an MCP server. The app sends you back here to choose what it may do."
      >
        <Copyable label="MCP address" text={mcp_url} />
        {!mcp_url.startsWith('https:') && (
          <Alert color="blue">
            Claude Code, Cursor and VS Code can use it wherever they can reach it. Claude and ChatGPT call from the
            internet: for them, put the gateway behind HTTPS and set <code>PUBLIC_URL</code>.
          </Alert>
        )}
      </Section>
      <Section
        title="Connect with an API key"
        hint="Give each app a key of its own, which may do only what that app needs."
        actions={keys}
      >
        <ClientSetUps />
      </Section>
    </>
  );
}

function Connections() {
  const path = { workspace: useSession().workspace.id };
  const connections = api.useQuery('get', '/v1/workspaces/{workspace}/connections', at(path));
  return (
    <Section title="Connected apps">
      <Loaded query={connections}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ id }) => id}
            empty="None yet. Paste the address below into your chat app, and sign in."
            columns={{
              App: ({ id, app, redirect_host }) => (
                <TwoLines below={redirect_host}>
                  <To path={`/settings/trades/${id}`}>{app}</To>
                </TwoLines>
              ),
              'Acts as': ({ email }) => email,
              'Can now': (connection) => <Permissions of={connection} />,
              'Last used': ({ last_used_at }) => (last_used_at ? moment(last_used_at) : 'Never'),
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
