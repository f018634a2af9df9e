import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Controller, Get, Header, Inject, NotFoundException, Param, Res } from '@nestjs/common';
import type { Response } from 'express';
import { Endpoints } from '../../platform/api/endpoints.js';
import { Config } from '../../platform/config.js';
import { VERSION } from '../../platform/version.js';

const SWAGGER_UI = dirname(createRequire(import.meta.url).resolve('swagger-ui-dist/package.json'));
const SWAGGER_FILES = ['swagger-ui.css', 'swagger-ui-bundle.js'];

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Fillgate API reference</title>
<link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="reference"></div>
<script src="/docs/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>
</html>`;

/** The API's description, for programs and for people. It holds nothing private, so it needs no credential. */
@Controller()
export class ReferenceController {
  private document?: object;

  constructor(
    private readonly endpoints: Endpoints,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Get()
  index() {
    return {
      name: 'fillgate',
      version: VERSION,
      dashboard: '/app/',
      reference: '/docs',
      openapi: '/openapi.json',
      mcp: '/mcp',
    };
  }

  @Get('openapi.json')
  async openApi() {
    const { openApiDocument } = await import('./openapi.js');
    const specs = this.endpoints.all().map((endpoint) => endpoint.spec);
    return (this.document ??= openApiDocument(specs, this.config.PUBLIC_URL));
  }

  @Get('docs')
  @Header('Content-Type', 'text/html')
  page() {
    return PAGE;
  }

  /** A file of its own, because the content security policy allows no inline script. */
  @Get('docs/start.js')
  @Header('Content-Type', 'text/javascript')
  start() {
    return "SwaggerUIBundle({ url: '/openapi.json', dom_id: '#reference', validatorUrl: null });";
  }

  @Get('docs/:file')
  asset(@Param('file') file: string, @Res() response: Response): void {
    if (!SWAGGER_FILES.includes(file)) throw new NotFoundException();
    response.sendFile(file, { root: SWAGGER_UI });
  }
}
