import { Inject, Injectable } from '@nestjs/common';
import type { AccountCall } from '../../accounts/account-call.js';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import type { ModifyInstruction } from '../../execution/instructions/instruction.js';
import { Answer } from '../../platform/api/answer.js';
import { Config } from '../../platform/config.js';
import { invalid } from '../../platform/errors.js';
import { grantOn } from '../../platform/principal.js';
import { noSuch } from '../../access/endpoint-dispatcher.js';
import { InstructionsService, makerOf } from '../instructions.service.js';
import { protectionChangeOf } from '../words/to-instruction.js';
import type { ManagePositions, ManagedView } from './manage.dto.js';
import { OutcomeReader } from './outcome-reader.js';
import { describeAll } from './outcomes.js';
import { PositionChooser } from './position-chooser.js';

/** Changes the levels and plans of chosen positions, as one `modify` on the whole account. */
@Injectable()
export class ManageService {
  constructor(
    private readonly chooser: PositionChooser,
    private readonly instructions: InstructionsService,
    private readonly deliveries: DeliveryLog,
    private readonly outcomes: OutcomeReader,
    @Inject(Config) private readonly config: Config,
  ) {}

  async manage(call: AccountCall<ManagePositions>): Promise<Answer<ManagedView>> {
    const { subject: account, arrivedMs } = call;
    const { idempotency_key: key, ...words } = call.input;
    const grant = grantOn(call.caller, account);
    if (!grant) throw noSuch('account');
    const given = await this.instructions.give({
      maker: makerOf(call),
      grant,
      accounts: [account],
      key,
      // It may have been given by its name or its id, and is compared by itself.
      words: { ...words, account: undefined },
      instruction: (nowMs) => this.instructionFor(call, nowMs),
      arrivedMs,
      wholeAccount: true,
    });

    const untilMs = Clock.nowMs() + this.config.ANSWER_WAIT_MS;
    const { status, body } = await this.instructions.answer(given, untilMs);
    const { instruction, state, error, replayed } = body;
    const [delivery] = await this.deliveries.of([given.id]);
    const positions =
      delivery && given.instruction.action === 'modify'
        ? await this.outcomes.read(account, delivery, given.instruction, replayed ? 0 : untilMs)
        : [];
    const message = [
      replayed && 'Nothing new was sent: this key has been used before.',
      describeAll(positions, given.instruction.action === 'modify' ? given.instruction : {}),
      state === 'running' && 'Do not send it again. Follow it with get_instruction.',
    ];
    return new Answer(status, {
      instruction,
      state,
      message: message.filter(Boolean).join(' '),
      error,
      replayed,
      positions,
    });
  }

  /** The positions are chosen once, here, so that a change which has to wait never reaches one that opens later. */
  private async instructionFor(call: AccountCall<ManagePositions>, nowMs: number): Promise<ModifyInstruction> {
    const change = protectionChangeOf(call.input, { nowMs });
    if (Object.keys(change).length === 0)
      throw invalid('Give at least one of sl, tp, trailing, break_even and close_at.');
    const chosen = await this.chooser.choose(call, change);
    return { action: 'modify', positions: chosen.map(({ identifier }) => identifier), ...change };
  }
}
