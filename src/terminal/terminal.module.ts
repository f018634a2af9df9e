import { Module } from '@nestjs/common';
import { Terminals } from './terminals.js';

@Module({ providers: [Terminals], exports: [Terminals] })
export class TerminalModule {}
