import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { Watcher } from './watcher.js';

@Module({ imports: [AccountsModule, TerminalModule], providers: [Watcher], exports: [Watcher] })
export class WatcherModule {}
