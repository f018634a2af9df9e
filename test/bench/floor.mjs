/** The floor: the least that a durable API on this stack can do. A Nest route validates a body and commits one row. */
import 'reflect-metadata';
import { Body, Controller, Module, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EntitySchema } from 'typeorm';
import { z } from 'zod';
import { createDataSource } from '../../dist/platform/database/data-source.js';

const Row = new EntitySchema({
  name: 'bench_floor',
  columns: {
    id: { type: 'int', primary: true, generated: true },
    symbol: { type: 'varchar' },
    type: { type: 'varchar' },
    volume: { type: 'double' },
  },
});
const source = await createDataSource(process.env.DATABASE_URL, [Row]).initialize();
await source.query(
  'CREATE TABLE bench_floor (id int AUTO_INCREMENT PRIMARY KEY, symbol varchar(64), type varchar(16), volume double)',
);

const Order = z.strictObject({ symbol: z.string(), type: z.enum(['buy', 'sell']), volume: z.number().positive() });

class FloorController {
  async place(body) {
    return (await source.getRepository(Row).insert(Order.parse(body))).identifiers[0];
  }
}
class FloorModule {}

// Plain JavaScript has no decorator syntax.
const { prototype } = FloorController;
Body()(prototype, 'place', 0);
Post()(prototype, 'place', Object.getOwnPropertyDescriptor(prototype, 'place'));
Controller()(FloorController);
Module({ controllers: [FloorController] })(FloorModule);

const app = await NestFactory.create(FloorModule, { logger: false });
await app.listen(Number(process.env.PORT), '127.0.0.1');
console.log('listening');
