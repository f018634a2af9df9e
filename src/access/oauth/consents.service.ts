import { Inject, Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { Config } from '../../platform/config.js';
import { ApiError } from '../../platform/errors.js';
import type { Principal } from '../../platform/principal.js';
import { ClientDocuments } from './client-documents.js';
import { ConsentView, ConsentDecision } from './connections.dto.js';
import { ConnectionsService } from './connections.service.js';
import { OAuthServer } from './oauth-server.js';
import { resourceOf } from './resource.js';

const MAX_APP_NAME = 80;

/** The consent page's side of an authorization. */
@Injectable()
export class ConsentsService {
  constructor(
    private readonly server: OAuthServer,
    private readonly connections: ConnectionsService,
    private readonly documents: ClientDocuments,
    @Inject(Config) private readonly config: Config,
  ) {}

  async describe(request: Request, id: string): Promise<ConsentView> {
    return (await this.find(request, id)).view;
  }

  /** Returns where the browser goes next. */
  async decide(request: Request, person: Principal, { consent, grants, toolsets }: ConsentDecision): Promise<string> {
    const { provider, interaction, client, params, view } = await this.find(request, consent);
    if (interaction.result) return interaction.returnTo;
    interaction.result = { error: 'access_denied', error_description: 'The person declined.' };
    if (grants.length > 0) {
      if (view.published_by) await this.documents.keep(client.metadata());
      const connection = await this.connections.create(person, view, { grants, toolsets });
      const grant = Object.assign(new provider.Grant({ accountId: person.id, clientId: params.client_id }), {
        jti: connection,
      });
      const isTicked = (scope: string) => grants.some(({ scopes }) => scopes.includes(scope));
      const unticked = view.scopes.filter((scope) => !isTicked(scope));
      grant.addOIDCScope(params.scope);
      grant.addResourceScope(resourceOf(this.config), view.scopes.filter(isTicked).join(' '));
      if (unticked.length > 0) grant.rejectResourceScope(resourceOf(this.config), unticked.join(' '));
      interaction.result = {
        login: { accountId: person.id, remember: false },
        consent: { grantId: await grant.save() },
      };
    }
    await interaction.persist();
    return interaction.returnTo;
  }

  /** Found by the browser's cookie. If the URL were enough, an attacker could start a sign-in and send someone the page to approve. */
  private async find(request: Request, id: string) {
    const provider = await this.server.provider();
    const interaction = await (request.res && provider.interactionDetails(request, request.res).catch(ifNotFound));
    const params = interaction?.params as { client_id: string; redirect_uri: string; scope: string };
    const client = interaction?.uid === id && (await provider.Client.find(params.client_id));
    if (!interaction || !client) {
      throw new ApiError(
        'no_such_link',
        'This sign-in has expired, or began in another browser. Start again in the app.',
      );
    }
    const redirect = new URL(params.redirect_uri);
    // Unicode marks that reverse or hide text could make one name read as another.
    const name = client.clientName
      ?.replace(/[\p{C}\p{Z}]+/gu, ' ')
      .trim()
      .slice(0, MAX_APP_NAME);
    const view: ConsentView = {
      app: name?.length ? name : 'An app without a name',
      published_by: URL.parse(client.clientId)?.host ?? null,
      redirect_host: (redirect.protocol.startsWith('http')
        ? redirect.host
        : `${redirect.protocol}//${redirect.host}`
      ).slice(-255),
      scopes: this.server.scopes.filter((scope) => params.scope.split(' ').includes(scope)),
    };
    return { provider, interaction, client, params, view };
  }
}

function ifNotFound(error: unknown): undefined {
  if (error instanceof Error && error.name === 'SessionNotFound') return undefined;
  throw error;
}
