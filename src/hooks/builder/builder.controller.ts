import { randomBytes } from 'node:crypto';
import { Controller } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { buildMessage } from './build-message.js';
import { BuilderChoices, BuiltMessage } from './builder.dto.js';
import { BUILD_ALERT_MESSAGE } from './builder.tools.js';

@Controller()
export class BuilderController {
  @Endpoint({
    route: 'POST /v1/alert-messages',
    manual: BUILD_ALERT_MESSAGE,
    access: 'any_credential',
    input: BuilderChoices,
    output: BuiltMessage,
  })
  build(@Called() { input }: Call<undefined, BuilderChoices>) {
    return buildMessage(input, randomBytes(4).toString('hex'));
  }
}
