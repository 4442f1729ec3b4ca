import { AsyncLocalStorage } from 'node:async_hooks';
import { originOf, type Origin } from '../execution/flow-start.js';

/** Who is writing, across the application's async calls. */
export const writers = new AsyncLocalStorage<Origin>();

export const currentWriter = (): Origin => writers.getStore() ?? originOf();
