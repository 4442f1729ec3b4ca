import type { NodeDefinition } from '@app/engine';
import { generateReport } from './generate-report.node.js';

export const DELIVERY_NODES: readonly NodeDefinition[] = [generateReport];
