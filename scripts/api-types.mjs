/** Writes the dashboard's types from the OpenAPI document. Only the type checker and the linter need them. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import openApiTypes, { astToString } from 'openapi-typescript';
import { buildIfChanged } from './lib/dist.mjs';
import { loadEndpoints } from './lib/endpoints.mjs';
import { ROOT } from './lib/run.mjs';

await buildIfChanged();
const endpoints = await loadEndpoints();
const { openApiDocument } = await import('../dist/gateway/http/openapi.js');
const types = await openApiTypes(openApiDocument(endpoints), { defaultNonNullable: false });
writeFileSync(join(ROOT, 'dashboard/src/api/schema.d.ts'), astToString(types));
