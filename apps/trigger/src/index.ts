import type { ServiceKind } from '@app/service';
import { serveOpenApi } from './openapi.js';
import { TriggerModule } from './trigger.module.js';

export const triggerService: ServiceKind = {
  name: 'trigger',
  modules: [TriggerModule],
  servesApi: true,
  configure: serveOpenApi,
};
