import { Runtime } from '@app/runtime';
import { Module, type OnModuleInit } from '@nestjs/common';
import { DataReadsController } from './data-reads.controller.js';
import { DataWritesController } from './data-writes.controller.js';
import { EventsController } from './events.controller.js';
import { FlowsController } from './flows.controller.js';
import { MessagesController } from './messages.controller.js';
import { RunsController } from './runs.controller.js';
import { SchedulesController } from './schedules.controller.js';

/** The HTTP API, and the sources of events: outside writes, schedules and topics. */
@Module({
  controllers: [
    FlowsController,
    EventsController,
    RunsController,
    SchedulesController,
    MessagesController,
    DataReadsController,
    DataWritesController,
  ],
})
export class TriggerModule implements OnModuleInit {
  constructor(private readonly runtime: Runtime) {}

  onModuleInit(): Promise<void> {
    return this.runtime.startTriggers();
  }
}
