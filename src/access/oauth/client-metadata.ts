export const GRANT_TYPES = ['authorization_code', 'refresh_token'];

/** `scope` is not among them: what an app may do is for the person to say. */
const FIELDS_IN_USE = [
  'application_type',
  'client_id',
  'client_id_issued_at',
  'client_name',
  'client_secret',
  'client_secret_expires_at',
  'grant_types',
  'redirect_uris',
  'response_types',
  'token_endpoint_auth_method',
  'token_endpoint_auth_methods_supported',
];

/**
 * An app describes itself alike to every server, with grants, scopes and fields that this one has no use for. RFC 7591
 * lets a server leave those out, where the provider would refuse the app. It reads the result from the same object.
 */
export function dropUnusedMetadata(metadata: Record<string, unknown>): void {
  for (const [field, value] of Object.entries(metadata)) {
    if (!FIELDS_IN_USE.includes(field) || value === null || value === '') metadata[field] = undefined;
  }
  // An app that cannot use the code flow keeps its lists, so that the refusal says what is supported.
  const { grant_types: grants, response_types: responses } = metadata;
  if (Array.isArray(grants) && grants.includes('authorization_code')) {
    metadata.grant_types = GRANT_TYPES.filter((type) => grants.includes(type));
  }
  if (Array.isArray(responses) && responses.includes('code')) metadata.response_types = ['code'];
}
