import { z } from 'zod';
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from 'zod-openapi';
import { SESSION_COOKIE } from '../../access/people/session-cookie.js';
import { CureView, FactsView } from '../../platform/api/cure.dto.js';
import {
  describeScopes,
  IDEMPOTENCY_HEADER,
  TICKET_PARAMETERS,
  placeOf,
  splitRoute,
  type EndpointSpec,
} from '../../platform/api/endpoint.js';
import { inputOf } from '../../platform/api/endpoints.js';
import { showDefault } from '../../platform/api/json-schema.js';
import { ERROR_STATUS, type ErrorCode } from '../../platform/errors.js';
import { VERSION } from '../../platform/version.js';

const ErrorBody = z
  .looseObject({
    error: z.string().describe('A stable code.'),
    message: z.string().describe('For people. It may change.'),
    problems: z
      .array(z.object({ field: z.string(), message: z.string() }))
      .optional()
      .describe('What is wrong with each field, by its path.'),
    facts: FactsView.optional(),
    cure: CureView.optional(),
  })
  .meta({ id: 'ErrorBody', description: '`problems`, `facts` and `cure` come only with `Prefer: error-details`.' });

const EVERYWHERE: ErrorCode[] = [
  'missing_api_key',
  'invalid_api_key',
  'signed_out',
  'invalid_request',
  'payload_too_large',
  'rate_limited',
  'internal_error',
  'engine_unavailable',
  'engine_timeout',
];

export function openApiDocument(specs: readonly EndpointSpec[], publicUrl: string | undefined): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const spec of specs) {
    const { method, path } = splitRoute(spec);
    const template = path.replace(/:(\w+)/g, '{$1}');
    paths[template] = { ...paths[template], [method.toLowerCase()]: operationOf(spec) };
  }
  return createDocument(
    {
      openapi: '3.1.0',
      info: { title: 'Fillgate', version: VERSION, description: 'Trade MetaTrader 5 accounts, exactly once.' },
      servers: [{ url: publicUrl ?? '/' }],
      security: [{ apiKey: [] }, { session: [] }],
      components: {
        securitySchemes: {
          apiKey: {
            type: 'http',
            scheme: 'bearer',
            description: 'An API key (fg_...), an operator key or an OAuth access token.',
          },
          session: {
            type: 'apiKey',
            in: 'cookie',
            name: SESSION_COOKIE,
            description: 'With an X-Requested-With header.',
          },
        },
      },
      paths,
    },
    { override: showDefault },
  );
}

function operationOf(spec: EndpointSpec): ZodOpenApiOperationObject {
  const fields = Object.entries<z.ZodType>(inputOf(spec).shape);
  const fieldsIn = (place: string) => fields.filter(([name]) => placeOf(name, spec) === place);
  const body = z.strictObject(Object.fromEntries(fieldsIn('body')));
  const scope = typeof spec.access === 'string' ? undefined : spec.access.scope;
  const [, , resource = '', , part = ''] = splitRoute(spec).path.split('/');

  return {
    operationId: spec.operationId ?? spec.manual.name,
    summary: spec.manual.title,
    description: spec.manual.description + describeScopes(spec),
    tags: [resource === 'accounts' && TAGGED_PARTS.includes(part) ? part : resource],
    ...(scope && { 'x-scope': scope }),
    ...((spec.access === 'visitor' || spec.access === 'anyone') && { security: [] }),
    ...(spec.access === 'signed_in' && { security: [{ session: [] }] }),
    ...(spec.manual.tool && { 'x-mcp-tool': spec.manual.name }),
    requestParams: {
      path: z.object(Object.fromEntries(fieldsIn('path'))).required(),
      query: z.object(Object.fromEntries(fieldsIn('query'))),
      header: z.object(Object.fromEntries(fieldsIn('header').map(([, key]) => [IDEMPOTENCY_HEADER, key]))),
    },
    ...(fieldsIn('body').length > 0 && {
      requestBody: { required: !body.safeParse({}).success, content: { 'application/json': { schema: body } } },
    }),
    responses: {
      ...responsesOf(spec),
      ...(fieldsIn('path').some(([name]) => TICKET_PARAMETERS.includes(name)) && {
        400: { description: 'The ticket is not a whole number. No body.' },
      }),
    },
  };
}

const TAGGED_PARTS = ['orders', 'positions', 'requests', 'symbols', 'history', 'kill-switch', 'paper'];

function responsesOf(spec: EndpointSpec): ZodOpenApiOperationObject['responses'] {
  const errors = [...new Set([...EVERYWHERE, ...accessErrors(spec), ...(spec.errors ?? [])])];
  const answering: readonly number[] = spec.statuses ?? [200];
  const statuses = new Set([...answering, ...errors.map((code) => ERROR_STATUS[code])]);

  return Object.fromEntries(
    [...statuses].map((status) => {
      const codes = errors.filter((code) => ERROR_STATUS[code] === status).map((code) => `\`${code}\``);
      const answers = answering.includes(status);
      const schema = !answers ? ErrorBody : codes.length > 0 ? z.union([spec.output, ErrorBody]) : spec.output;
      const description = [...(answers ? ['The answer'] : []), ...codes].join(', ');
      return [status, { description, content: { 'application/json': { schema } } }];
    }),
  );
}

function accessErrors({ access }: EndpointSpec): ErrorCode[] {
  if (access === 'any_credential') return [];
  if (access === 'anyone') return ['engine_busy'];
  if (access === 'visitor') return ['forbidden_origin', 'engine_busy'];
  if (access === 'signed_in') return ['person_required'];
  if (access.on === 'instance' || access.on === 'caller') return ['missing_scope', 'operator_required'];
  const missing = access.on === 'workspaces' ? 'no_such_workspace' : (`no_such_${access.on}` as const);
  const paperOnly = access.scope === 'read' ? [] : (['paper_only'] as const);
  return [
    missing,
    'missing_scope',
    'unbounded_required',
    ...paperOnly,
    ...(access.only ? [`${access.only}_required` as const] : []),
  ];
}
