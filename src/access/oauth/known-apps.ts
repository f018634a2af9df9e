/**
 * What the common apps say in their metadata documents, for a gateway that cannot fetch them. Each redirect leads to the
 * app's maker or to the person's own machine, where any port is taken. Add no other kind: it would get the app's name.
 */
const LOOPBACK_CALLBACKS = ['http://localhost/callback', 'http://127.0.0.1/callback'];

export const KNOWN_APPS = [
  {
    client_id: 'https://claude.ai/oauth/mcp-oauth-client-metadata',
    client_name: 'Claude',
    redirect_uris: ['https://claude.ai/api/mcp/auth_callback', 'https://claude.com/api/mcp/auth_callback'],
  },
  {
    client_id: 'https://claude.ai/oauth/claude-code-client-metadata',
    client_name: 'Claude Code',
    redirect_uris: LOOPBACK_CALLBACKS,
  },
  {
    client_id: 'https://chatgpt.com/oauth/client.json',
    client_name: 'ChatGPT',
    redirect_uris: ['https://chatgpt.com/connector_platform_oauth_redirect'],
  },
  {
    client_id: 'https://chatgpt.com/oauth/codex/client.json',
    client_name: 'Codex',
    redirect_uris: LOOPBACK_CALLBACKS,
  },
  {
    client_id: 'https://vscode.dev/oauth/client-metadata.json',
    client_name: 'Visual Studio Code',
    redirect_uris: ['http://127.0.0.1/', 'https://vscode.dev/redirect'],
  },
  {
    client_id: 'https://insiders.vscode.dev/oauth/client-metadata.json',
    client_name: 'Visual Studio Code',
    redirect_uris: ['http://127.0.0.1/', 'https://insiders.vscode.dev/redirect'],
  },
  {
    client_id: 'https://cursor.com/oauth/mcp-client.json',
    client_name: 'Cursor',
    redirect_uris: [...LOOPBACK_CALLBACKS, 'https://www.cursor.com/agents/mcp/oauth/callback'],
  },
];
