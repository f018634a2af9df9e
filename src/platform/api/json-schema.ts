import { z } from 'zod';

/** Zod leaves the default out of an input's schema when the field tidies its value, as `choice` and `count` do. */
export function showDefault({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: unknown;
  jsonSchema: { default?: unknown };
}): void {
  if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
}
