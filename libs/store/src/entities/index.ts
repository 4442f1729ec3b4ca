import { FlowConfig } from './flow-config.entity.js';
import { FlowDebugHistory } from './flow-debug-history.entity.js';
import { FlowEdge } from './flow-edge.entity.js';
import { FlowEvent } from './flow-event.entity.js';
import { FlowInstance } from './flow-instance.entity.js';
import { FlowNode } from './flow-node.entity.js';
import { FlowStage } from './flow-stage.entity.js';
import { FlowTrigger } from './flow-trigger.entity.js';
import { FlowVersion } from './flow-version.entity.js';

export const DRAFT_ENTITIES = [FlowConfig, FlowTrigger, FlowNode, FlowEdge, FlowStage];
export const READ_ONLY_ENTITIES = [FlowEvent, FlowInstance, FlowDebugHistory];
export const ENTITIES = [...DRAFT_ENTITIES, ...READ_ONLY_ENTITIES, FlowVersion];
