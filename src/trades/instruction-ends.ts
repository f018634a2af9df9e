import { Inject, Injectable } from '@nestjs/common';
import { DELIVERY_FINISHED } from '../execution/deliveries/delivery-events.js';
import { DeliveryLog } from '../execution/deliveries/delivery-log.js';
import { batchedOneAtATime } from '../platform/database/batched.js';
import { Events } from '../platform/events.js';
import { isId } from '../platform/ids.js';
import { Log } from '../platform/log.js';
import { INSTRUCTION_FINISHED } from './instruction-events.js';
import { InstructionStore } from './instruction-store.js';
import type { StoredInstruction } from './instruction.entities.js';

/** Says when the last delivery of an instruction has finished. Each worker finds that out for itself. */
@Injectable()
export class InstructionEnds {
  /** The deliveries of one instruction tend to end together, and so share their queries. */
  private readonly announceIfOver = batchedOneAtATime(
    (ids) => this.announce(ids),
    ({ id }) => id,
  );

  constructor(
    private readonly store: InstructionStore,
    private readonly deliveries: DeliveryLog,
    private readonly events: Events,
    @Inject(Log) log: Log,
  ) {
    events.on(DELIVERY_FINISHED, ({ delivery: { instructionId: instruction } }) => {
      if (!isId('ins', instruction)) return;
      this.announceIfOver(instruction).catch((err: unknown) =>
        log.warn({ err, instruction }, 'The end of an instruction was not announced'),
      );
    });
  }

  private async announce(ids: string[]): Promise<StoredInstruction[]> {
    const unfinished = await this.deliveries.unfinishedAmong(ids);
    const finished = ids.filter((id) => !unfinished.includes(id));
    const over = finished.length > 0 ? await this.store.findAll(finished) : [];
    for (const { id, triggerId } of over)
      this.events.publishHere(INSTRUCTION_FINISHED, { instruction: id, trigger: triggerId });
    return over;
  }
}
