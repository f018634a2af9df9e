import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { McpTransport } from './mcp-transport.js';
import { McpController } from './mcp.controller.js';
import { Toolbox } from './toolbox.js';
import { Views } from './views.js';

@Module({ imports: [AccessModule], controllers: [McpController], providers: [McpTransport, Toolbox, Views] })
export class McpModule {}
