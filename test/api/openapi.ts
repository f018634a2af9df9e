/** The API as /openapi.json tells it, so that a sweep covers endpoints added after it was written. */
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { apiClient, bodyOf } from '../support/index.js';

export async function loadApi(url: string) {
  const document = await bodyOf(apiClient(url).get('/openapi.json'));
  const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true }));
  ajv.addSchema(document, 'openapi');
  const resolve = (part) =>
    part?.$ref
      ? part.$ref
          .split('/')
          .slice(1)
          .reduce((inner, name) => inner[name], document)
      : part;

  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, entry]) => {
      const body = resolve(entry.requestBody?.content['application/json'].schema);
      const inBody = Object.entries(body?.properties ?? {}).map(([name, schema]) => ({
        name,
        schema,
        in: 'body',
        required: body.required?.includes(name) ?? false,
      }));
      const fields = [...(entry.parameters ?? []).map(resolve), ...inBody];
      return { ...entry, id: entry.operationId, method: method.toUpperCase(), path, fields, hasBody: Boolean(body) };
    }),
  );
  const operation = (id: string) => {
    const found = operations.find((each) => each.id === id);
    if (!found) throw new Error(`The document has no operation ${id}`);
    return found;
  };

  /** Throws unless the document promises this answer. */
  function assertDocumented({ id, method, path, responses }, status: number, body: unknown) {
    const fail = (why) => {
      throw new Error(`${id} answered ${status} ${JSON.stringify(body)?.slice(0, 500)}: ${why}`);
    };
    if (!responses[status]) fail('the status is not documented');
    if (body === undefined && !responses[status].content) return;
    const steps = ['paths', path, method.toLowerCase(), 'responses', status, 'content', 'application/json', 'schema'];
    const pointer = steps.map((step) => encodeURIComponent(`${step}`.replaceAll('/', '~1'))).join('/');
    const validate = ajv.getSchema(`openapi#/${pointer}`);
    if (!validate(body)) fail(ajv.errorsText(validate.errors));
  }

  /** Puts each field where the document says that it goes, and holds the answer to the document too. */
  async function send(key: string | undefined, id: string, fields: object = {}, given: Record<string, string> = {}) {
    const called = operation(id);
    const [query, headers, json] = [new URLSearchParams(), new Headers(given), {}];
    let { path } = called;
    for (const [name, value] of Object.entries(fields).filter(([, value]) => value !== undefined)) {
      const place = called.fields.find((field) => field.name === name)?.in ?? (called.hasBody ? 'body' : 'query');
      const text = (typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed();
      if (place === 'path') path = path.replace(`{${name}}`, encodeURIComponent(text));
      else if (place === 'header') headers.set(name, text);
      else if (place === 'query') query.set(name, text);
      else json[name] = value;
    }
    if (key) headers.set('Authorization', `Bearer ${key}`);
    if (called.hasBody) headers.set('Content-Type', 'application/json');

    const response = await fetch(`${url}${path}?${query}`, {
      method: called.method,
      headers,
      body: called.hasBody ? JSON.stringify(json) : undefined,
    });
    const text = await response.text();
    const body = text ? JSON.parse(text) : undefined;
    assertDocumented(called, response.status, body);
    return { status: response.status, body, headers: response.headers };
  }

  return { document, operations, operation, send };
}
