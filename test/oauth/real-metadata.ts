/** How real apps describe themselves, as their source and public reports show it in late 2026. */
const PUBLIC_APP = {
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  token_endpoint_auth_method: 'none',
};
const WITH_DEVICE_CODE = [...PUBLIC_APP.grant_types, 'urn:ietf:params:oauth:grant-type:device_code'];

/** Each with a redirect that the app asks for. */
export const DOCUMENTS = [
  {
    redirect_uri: 'https://claude.ai/api/mcp/auth_callback',
    metadata: {
      ...PUBLIC_APP,
      client_id: 'https://claude.ai/oauth/mcp-oauth-client-metadata',
      client_name: 'Claude',
      client_uri: 'https://claude.ai',
      redirect_uris: ['https://claude.ai/api/mcp/auth_callback'],
      grant_types: [...PUBLIC_APP.grant_types, 'urn:ietf:params:oauth:grant-type:jwt-bearer'],
    },
  },
  {
    redirect_uri: 'http://localhost:52163/callback',
    metadata: {
      ...PUBLIC_APP,
      client_id: 'https://claude.ai/oauth/claude-code-client-metadata',
      client_name: 'Claude Code',
      client_uri: 'https://claude.ai',
      redirect_uris: ['http://localhost/callback', 'http://127.0.0.1/callback'],
    },
  },
  {
    redirect_uri: 'https://chatgpt.com/connector_platform_oauth_redirect',
    metadata: {
      ...PUBLIC_APP,
      client_id: 'https://chatgpt.com/oauth/client.json',
      client_name: 'ChatGPT',
      client_uri: 'https://chatgpt.com/',
      redirect_uris: ['https://chatgpt.com/connector_platform_oauth_redirect'],
      token_endpoint_auth_method: 'private_key_jwt',
      token_endpoint_auth_methods_supported: ['none', 'private_key_jwt'],
      token_endpoint_auth_signing_alg: 'RS256',
      jwks_uri: 'https://chatgpt.com/oauth/jwks.json',
    },
  },
  {
    redirect_uri: 'http://127.0.0.1:63546/callback',
    metadata: {
      ...PUBLIC_APP,
      client_id: 'https://chatgpt.com/oauth/codex/client.json',
      client_name: 'Codex',
      client_uri: 'https://chatgpt.com/codex',
      application_type: 'native',
      redirect_uris: ['http://127.0.0.1/callback', 'http://localhost/callback'],
      token_endpoint_auth_methods_supported: ['none'],
    },
  },
  {
    redirect_uri: 'http://127.0.0.1:33418/',
    metadata: {
      ...PUBLIC_APP,
      client_id: 'https://vscode.dev/oauth/client-metadata.json',
      client_name: 'Visual Studio Code',
      client_uri: 'https://vscode.dev/product',
      logo_uri: 'https://code.visualstudio.com/assets/branding/code-stable.png',
      application_type: 'native',
      redirect_uris: ['http://127.0.0.1:33418/', 'https://vscode.dev/redirect'],
      grant_types: WITH_DEVICE_CODE,
    },
  },
  {
    redirect_uri: 'http://localhost:8787/callback',
    metadata: {
      ...PUBLIC_APP,
      client_id: 'https://cursor.com/oauth/mcp-client.json',
      client_name: 'Cursor',
      client_uri: 'https://cursor.com',
      redirect_uris: ['https://www.cursor.com/agents/mcp/oauth/callback', 'http://localhost:8787/callback'],
    },
  },
];

export const VS_CODE_REGISTRATION = {
  ...PUBLIC_APP,
  client_name: 'Visual Studio Code',
  client_uri: 'https://code.visualstudio.com',
  application_type: 'native',
  grant_types: WITH_DEVICE_CODE,
  redirect_uris: [
    'https://insiders.vscode.dev/redirect',
    'https://vscode.dev/redirect',
    'http://127.0.0.1/',
    'http://127.0.0.1:33418/',
  ],
  scope: 'read trade manage',
};
