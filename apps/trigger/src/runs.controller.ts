import { envelope, runQuerySchema, Runtime, type Envelope } from '@app/runtime';
import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { Answers, anyObject } from './openapi.js';

@ApiTags('Runs')
@Controller('automation/runs')
export class RunsController {
  constructor(private readonly runtime: Runtime) {}

  @Get()
  @Answers('Finished runs, newest first', z.array(anyObject))
  async list(@Query({ schema: runQuerySchema }) query: z.output<typeof runQuerySchema>): Promise<Envelope> {
    return envelope(await this.runtime.runs.list(query));
  }

  @Get(':id')
  @Answers('One run, with its result or error, its trace and its causes', anyObject)
  async get(@Param('id') id: string): Promise<Envelope> {
    return envelope(await this.runtime.runs.get(id));
  }
}
