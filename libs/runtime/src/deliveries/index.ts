import type { Services } from '../services.js';
import type { TaskHandler } from '../workers/task-handler.js';

/** The task handlers that deliver messages after the commit. Flows and other applications cannot name them. */
export const deliveryTasks = (services: Services): Record<string, TaskHandler> => (void services, {});
