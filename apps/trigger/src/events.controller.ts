import {
  apiEventSchema,
  currentWriter,
  envelope,
  Runtime,
  simulationSchema,
  type ApiEvent,
  type Envelope,
  type SimulationRequest,
} from '@app/runtime';
import { Body, Controller, Headers, Post } from '@nestjs/common';
import { ApiHeader, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { Answers, anyObject } from './openapi.js';

@ApiTags('Events')
@Controller('automation')
export class EventsController {
  constructor(private readonly runtime: Runtime) {}

  @Post('apiEvent')
  @Answers("Fire an API event: gives a sync flow's result, or true once an async flow is queued", z.unknown())
  @ApiHeader({
    name: 'idempotency-key',
    required: false,
    description: 'A repeat with the same key runs nothing, and gets the first answer',
  })
  async apiEvent(
    @Body({ schema: apiEventSchema }) event: ApiEvent,
    @Headers('idempotency-key') key?: string,
  ): Promise<Envelope> {
    return envelope(await this.runtime.events.fire(Object.assign(event, { trace: currentWriter().trace }), key));
  }

  @Post('simulateEvent')
  @Answers('Run a draft and roll it back: gives its result, trace and writes. Refused in production', anyObject)
  async simulateEvent(@Body({ schema: simulationSchema }) request: SimulationRequest): Promise<Envelope> {
    return envelope(await this.runtime.simulator.simulate(request));
  }
}
