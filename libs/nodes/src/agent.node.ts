import { advance, defineNode, retrySchema, strictObject } from '@app/engine';
import type { Outside } from '@app/outside';
import { z } from 'zod';
import { compileQuestion, questionParams } from './calls/ask-robot.js';
import { SubflowTools, toolSchema } from './calls/subflow-tools.js';

/** Apart from QueryAi because it starts flows, which costs a savepoint and keeps other branches waiting. */
export const agent = (outside: Outside) =>
  defineNode({
    type: 'Agent',
    metadata: {
      label: 'Agent',
      category: 'Outside',
      description: 'In an AgentFlow, lets a robot call the listed subflows as tools. Gives its final answer.',
    },
    params: strictObject({
      ...questionParams,
      tools: z.array(toolSchema).min(1).max(128).describe('The subflows that the model may call'),
      maxSteps: z
        .int()
        .min(1)
        .max(100)
        .default(10)
        .describe('The most tool calls for one question. One more fails the node'),
    }),
    effects: ['calls-out', 'stores', 'starts'],
    retry: retrySchema.parse({}),
    compile(params, build) {
      if (build.flowType !== 'AgentFlow')
        build
          .at()
          .fault('INVALID_PROPERTY', 'Only an AgentFlow lets a model start flows', 'Set flowType to AgentFlow.');
      const ask = compileQuestion(outside, params, build, new SubflowTools(params.tools, params.maxSteps, build));
      return (run) => ask(run).then(advance);
    },
  });
