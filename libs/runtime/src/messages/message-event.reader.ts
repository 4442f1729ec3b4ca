import { hashKey } from '../execution/flow-start.js';
import { startIfMet, typedParams } from '../execution/trigger-input.js';
import type { Reader } from './reader.js';

/** Any JSON object on a topic that MessageEvent triggers listen on. Messages with the same key run in order. */
export const messageEventReader: Reader = {
  name: 'message',
  read({ topic, payload, key, origin }, { catalogue, clock }) {
    const orderKey = key === undefined ? undefined : `message:${hashKey(`${topic} ${key}`)}`;
    const starts = (catalogue.byTopic.get(topic) ?? []).flatMap(({ flow, trigger }) =>
      startIfMet(
        trigger,
        { ...origin, flow, trigger, orderKey, params: typedParams(trigger, payload), modelName: trigger.modelName },
        clock,
      ),
    );
    // A flow starts once, however many of its triggers match.
    return starts.filter((start, index) => starts.findIndex(({ flow }) => flow === start.flow) === index);
  },
};
