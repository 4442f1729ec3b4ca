import { envelope, Runtime, type Envelope } from '@app/runtime';
import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';

@ApiTags('Operations')
@Controller()
export class OperationsController {
  constructor(private readonly runtime: Runtime) {}

  @Get('health/live')
  @ApiOperation({ summary: 'Whether the process is up', security: [] })
  live(): Envelope {
    return envelope({ status: 'up' });
  }

  @Get('health/ready')
  @ApiOperation({ summary: 'Whether the process can reach its database; 503 if not', security: [] })
  async ready(): Promise<Envelope> {
    await this.runtime.checkReady();
    return envelope({ status: 'up' });
  }

  @Get('metrics')
  @ApiOperation({ summary: 'Prometheus metrics' })
  metrics(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    reply.type(this.runtime.services.metrics.contentType);
    return this.runtime.renderMetrics();
  }
}
