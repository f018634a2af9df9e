import express, { Router } from 'express';
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ApiError } from '../../platform/errors.js';

const FOLDER = fileURLToPath(new URL('../../app', import.meta.url));

function policy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

/** The dashboard's files. They hold nothing private: it gets all that it shows from /v1. */
export function dashboard(): Router {
  return Router()
    .get('/', (request, response, next) =>
      request.accepts('json', 'html') === 'html' ? response.redirect('/app/') : next(),
    )
    .use(
      '/app/assets',
      // A file's name changes with its content.
      express.static(join(FOLDER, 'assets'), {
        setHeaders: (response) => response.setHeader('Cache-Control', 'max-age=31536000, immutable'),
      }),
      () => {
        throw new ApiError('no_such_route', 'The dashboard has no such file. Load the page again.');
      },
    )
    .get(/^\/app(\/|$)/, async (request, response) => {
      // An app that opens the consent page as a pop-up must be able to hear from it.
      if (request.path.startsWith('/app/consent/')) response.removeHeader('Cross-Origin-Opener-Policy');
      const nonce = randomBytes(16).toString('base64');
      const page = await readFile(join(FOLDER, 'index.html'), 'utf8');
      response.set('Content-Security-Policy', policy(nonce)).type('html').send(page.replaceAll('CSP_NONCE', nonce));
    });
}
