import type { ServiceKind } from '@app/service';
import { FlowRunnerModule } from './flow-runner.module.js';

export const runnerService: ServiceKind = { name: 'runner', modules: [FlowRunnerModule] };
