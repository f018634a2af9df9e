import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { AccessNames } from './access-names.js';
import { AccessController } from './access.controller.js';
import { ApiKeysService } from './api-keys.service.js';
import { CredentialRepository } from './credential-repository.js';
import { EndpointDispatcher } from './endpoint-dispatcher.js';
import { NamesController } from './names.controller.js';
import { ClientDocuments } from './oauth/client-documents.js';
import { ConnectionsController } from './oauth/connections.controller.js';
import { ConnectionsService } from './oauth/connections.service.js';
import { ConsentsService } from './oauth/consents.service.js';
import { OAuthPruning } from './oauth/oauth-pruning.js';
import { OAuthServer } from './oauth/oauth-server.js';
import { RefreshTokens } from './oauth/refresh-tokens.js';
import { OperatorKeysService } from './operator-keys.service.js';
import { LinkRedemptionService } from './people/link-redemption.service.js';
import { InvitationsController } from './people/invitations.controller.js';
import { LinksService } from './people/links.service.js';
import { MeController } from './people/me.controller.js';
import { SecondFactor } from './people/second-factor.js';
import { SessionController } from './people/session.controller.js';
import { SessionsService } from './people/sessions.service.js';
import { SignInLog } from './people/sign-in-log.js';
import { SignInService } from './people/sign-in.service.js';
import { SignInThrottle } from './people/sign-in-throttle.js';
import { UsersService } from './people/users.service.js';
import { RateLimits } from './rate-limits.js';
import { Authenticator } from './authenticator.js';
import { RevocationCheck } from './revocation-check.js';
import { Revocations } from './revocations.js';
import { WorkspacesService } from './workspaces.service.js';

@Module({
  imports: [AuditModule],
  controllers: [
    AccessController,
    ConnectionsController,
    InvitationsController,
    MeController,
    NamesController,
    SessionController,
  ],
  providers: [
    AccessNames,
    CredentialRepository,
    OperatorKeysService,
    ApiKeysService,
    EndpointDispatcher,
    RateLimits,
    Authenticator,
    Revocations,
    WorkspacesService,
    ClientDocuments,
    ConnectionsService,
    ConsentsService,
    OAuthServer,
    RefreshTokens,
    LinkRedemptionService,
    LinksService,
    SecondFactor,
    SessionsService,
    SignInLog,
    SignInService,
    SignInThrottle,
    UsersService,
  ],
  exports: [
    CredentialRepository,
    OperatorKeysService,
    ApiKeysService,
    EndpointDispatcher,
    RateLimits,
    Authenticator,
    Revocations,
    SignInService,
    WorkspacesService,
  ],
})
export class AccessModule {}

@Module({ imports: [AccessModule], providers: [OAuthPruning, RevocationCheck] })
export class AccessWorkerModule {}
