import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { ResourceNotFoundError, type ReadResourceResult, type Resource, type Tool } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { ViewName } from '../platform/api/endpoint.js';

const MIME_TYPE = 'text/html;profile=mcp-app';
export const APPS_EXTENSION = { 'io.modelcontextprotocol/ui': { mimeTypes: [MIME_TYPE] } };

const TITLES: Record<ViewName, string> = { overview: 'Overview', trade: 'A trade', performance: 'Performance' };
const URI = /^ui:\/\/fillgate\/([a-z]+)-[0-9a-f]+$/;
/** Without `csp`, an app lets a view reach no address. */
const SHOWN_AS = { ui: { prefersBorder: true } };

/** The documents that a chat app shows beside a tool's answer, as MCP Apps. They hold no one's data. */
@Injectable()
export class Views {
  private readonly byName = new Map(Object.entries(TITLES).map(([name, title]) => [name, load(name, title)]));

  /** An app without views ignores this. */
  metaFor(name: ViewName): Tool['_meta'] {
    return { ui: { resourceUri: this.byName.get(name)?.resource.uri } };
  }

  list(): Resource[] {
    return [...this.byName.values()].map(({ resource }) => resource);
  }

  /** Any version's address gives today's document, since an app may have kept its tool list from before an upgrade. */
  read(uri: string): ReadResourceResult {
    const view = this.byName.get(URI.exec(uri)?.[1] ?? '');
    if (!view) throw new ResourceNotFoundError(uri, 'No view has this address. See resources/list.');
    return { contents: [{ uri, mimeType: MIME_TYPE, text: view.html, _meta: SHOWN_AS }] };
  }
}

/** Apps keep a view by its address, so the address changes with the document. */
function load(name: string, title: string): { resource: Resource; html: string } {
  const html = readFileSync(new URL(`../views/${name}.html`, import.meta.url), 'utf8');
  const version = createHash('sha256').update(html).digest('hex').slice(0, 8);
  return {
    html,
    resource: { uri: `ui://fillgate/${name}-${version}`, name, title, mimeType: MIME_TYPE, _meta: SHOWN_AS },
  };
}
