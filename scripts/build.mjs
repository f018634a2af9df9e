import { build } from './lib/dist.mjs';

await build();
