import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { Names } from '../platform/names/names.js';

const MAX_IDS = 100;

const NamesQuery = z.object({
  ids: z
    .string()
    .transform((text) => text.split(',').map((id) => id.trim()))
    .refine((ids) => ids.length <= MAX_IDS, `must have at most ${MAX_IDS} ids`)
    .describe('Ids, with commas between them.'),
});

const NameView = z
  .object({ id: z.string(), name: z.string(), gone: z.boolean().describe('It was deleted, removed or revoked.') })
  .meta({ id: 'Name' });

@Controller()
export class NamesController {
  constructor(private readonly names: Names) {}

  @Endpoint({
    route: 'GET /v1/names',
    manual: {
      name: 'list_names',
      title: 'Names',
      description: 'What accounts, hooks, people, keys and apps are called, or were. An unknown id is left out.',
    },
    access: 'signed_in',
    input: NamesQuery,
    output: z.array(NameView),
  })
  async list(@Called() { caller, input }: Call<undefined, z.infer<typeof NamesQuery>>) {
    const workspaces = caller.operator ? 'all' : caller.grants.map(({ workspace }) => workspace);
    return [...(await this.names.of(workspaces, input.ids))].map(([id, name]) => ({ id, ...name }));
  }
}
