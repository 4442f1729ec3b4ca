import { Runtime } from '@app/runtime';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

/** Runs async flows and tasks from the outbox. */
@Module({})
export class FlowRunnerModule implements OnApplicationBootstrap, OnModuleDestroy {
  constructor(private readonly runtime: Runtime) {}

  onApplicationBootstrap(): void {
    this.runtime.startRunner();
  }

  onModuleDestroy(): Promise<void> {
    return this.runtime.stopWork();
  }
}
