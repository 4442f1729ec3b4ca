import { runnerService } from '@app/flow-runner';
import type { ServiceKind } from '@app/service';
import { triggerService } from '@app/trigger';

/** The trigger service and a runner in one process. */
export const combinedService: ServiceKind = {
  ...triggerService,
  name: 'serve',
  modules: [...triggerService.modules, ...runnerService.modules],
  mayEmbedDatabase: true,
};
