import { Module } from '@nestjs/common';
import { TerminalModule } from '../terminal/terminal.module.js';
import { Watcher } from './watcher.js';

@Module({ imports: [TerminalModule], providers: [Watcher], exports: [Watcher] })
export class WatcherModule {}
