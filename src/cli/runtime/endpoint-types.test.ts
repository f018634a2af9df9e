import { expect, it } from 'vitest';
import { ENDPOINT } from '../../platform/api/endpoint.js';
import { HANDLERS } from './endpoint-types.js';

it("takes each endpoint's types from the method that serves it", () => {
  const served = Object.values(HANDLERS).map((handler) => Reflect.getMetadata(ENDPOINT, handler).manual.name);
  expect(served).toEqual(Object.keys(HANDLERS));
});
