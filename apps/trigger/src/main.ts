import { runUntilSignal, startService } from '@app/service';
import { triggerService } from './index.js';

await runUntilSignal((defer) => startService(triggerService, process.env, defer));
