import { Controller, Inject } from '@nestjs/common';
import { z } from 'zod';
import { READ_ACCOUNT, READ_ACCOUNTS, type AccountCall } from '../accounts/account-call.js';
import { Clock } from '../clock/clock.js';
import { DeliveryLog } from '../execution/deliveries/delivery-log.js';
import { NamedRequest } from '../orders/orders.dto.js';
import { RequestsService } from '../orders/requests.service.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { Config } from '../platform/config.js';
import { ApiError } from '../platform/errors.js';
import { isId } from '../platform/ids.js';
import { grantOn } from '../platform/principal.js';
import { InstructionApprovals } from './approval/instruction-approvals.js';
import { InstructionView, OneInstruction } from './instruction.dto.js';
import type { StoredInstruction } from './instruction.entities.js';
import { InstructionsService } from './instructions.service.js';
import { GET_INSTRUCTION } from './trades.tools.js';

type InstructionCall = Call<string[], OneInstruction>;

const ON_ONE = { input: OneInstruction, output: InstructionView, errors: ['no_such_instruction'] } as const;
const ANSWERING = { ...ON_ONE, access: { on: 'workspaces', scope: 'trade', only: 'person' } } as const;

@Controller()
export class InstructionsController {
  constructor(
    private readonly instructions: InstructionsService,
    private readonly approvals: InstructionApprovals,
    private readonly requests: RequestsService,
    private readonly deliveries: DeliveryLog,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Endpoint({ route: 'GET /v1/instructions/:instruction', manual: GET_INSTRUCTION, access: READ_ACCOUNTS, ...ON_ONE })
  async get(@Called() call: InstructionCall) {
    return this.instructions.view(await this.find(call));
  }

  @Endpoint({
    route: 'POST /v1/instructions/:instruction/approve',
    manual: {
      name: 'approve_instruction',
      title: 'Approve a trade',
      description: 'Each account trades at most the lots that were shown, through every other check. Read `state`.',
    },
    ...ANSWERING,
  })
  approve(@Called() call: InstructionCall) {
    return this.answer(call, 'approve');
  }

  @Endpoint({
    route: 'POST /v1/instructions/:instruction/decline',
    manual: {
      name: 'decline_instruction',
      title: 'Decline a trade',
      description: 'No account trades, unless it was approved first.',
    },
    ...ANSWERING,
  })
  decline(@Called() call: InstructionCall) {
    return this.answer(call, 'decline');
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/requests/:request/instruction',
    manual: {
      name: 'get_request_instruction',
      title: 'The instruction that a request carries out',
      description: "Null for any other request, such as a single order or an alert's.",
    },
    access: READ_ACCOUNT,
    input: NamedRequest,
    output: z.object({ instruction: z.string().nullable() }),
    errors: ['no_such_request'],
  })
  async ofRequest(@Called() { subject: account, input }: AccountCall<NamedRequest>) {
    const id = await this.deliveries.instructionOf(await this.requests.get(account, input.request));
    return { instruction: isId('ins', id) ? id : null };
  }

  private async answer(call: InstructionCall, verdict: 'approve' | 'decline'): Promise<InstructionView> {
    await this.approvals.answer(call.caller, await this.find(call), verdict);
    return this.instructions.view(await this.find(call), { untilMs: Clock.nowMs() + this.config.ANSWER_WAIT_MS });
  }

  /** It tells of all its accounts, so for a caller who cannot reach one of them it does not exist. */
  private async find({ caller, subject: workspaces, input }: InstructionCall): Promise<StoredInstruction> {
    const stored = await this.instructions.find(input.instruction);
    const reaches = ({ workspaceId, accounts }: StoredInstruction) =>
      workspaces.includes(workspaceId) && accounts.every((id) => grantOn(caller, { id, workspaceId }));
    if (stored && reaches(stored)) return stored;
    const message = `There is no such instruction. One is kept for ${this.config.RETENTION_DAYS} days.`;
    throw new ApiError('no_such_instruction', message);
  }
}
