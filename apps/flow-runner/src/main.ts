import { runUntilSignal, startService } from '@app/service';
import { runnerService } from './index.js';

await runUntilSignal((defer) => startService(runnerService, process.env, defer));
