import type { NodeDefinition } from '@app/engine';
import { generateReport } from './generate-report.node.js';
import { sendMessage } from './send-message.node.js';

export const DELIVERY_NODES: readonly NodeDefinition[] = [generateReport, sendMessage];
