export type { Logger } from '@app/background';
export {
  FlowError,
  FlowRejectedError,
  HeadraceError,
  InvalidFlowError,
  InvalidInputError,
  type Actor,
  type Diagnostic,
  type ErrorCode,
  type Problem,
} from '@app/engine';
export { PermanentTaskError, type Publication, type TaskContext, type TaskHandler } from '@app/runtime';
export { Headrace, type FireOptions } from './headrace.js';
export { HeadraceModule } from './headrace.module.js';
export type { HeadraceModuleOptions } from './module-definition.js';
export type { HeadraceOptions } from './options.js';
export type * from './types.js';
