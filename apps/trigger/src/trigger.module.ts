import { Runtime } from '@app/runtime';
import { Module, type OnModuleInit } from '@nestjs/common';
import { DataReadsController } from './data-reads.controller.js';
import { DataWritesController } from './data-writes.controller.js';
import { EventsController } from './events.controller.js';
import { FlowsController } from './flows.controller.js';
import { RunsController } from './runs.controller.js';

/** The HTTP API, and the reader of outside writes. */
@Module({ controllers: [FlowsController, EventsController, RunsController, DataReadsController, DataWritesController] })
export class TriggerModule implements OnModuleInit {
  constructor(private readonly runtime: Runtime) {}

  onModuleInit(): Promise<void> {
    return this.runtime.startCapture();
  }
}
