import { advance, defineNode, strictObject, textOrNumber } from '@app/engine';
import { dataTemplate } from './params.js';

export const triggerSubflow = defineNode({
  type: 'TriggerSubflow',
  metadata: {
    label: 'Subflow',
    category: 'Flows',
    description: "Runs another flow. Gives a sync child's result, or true once an async child is queued.",
  },
  params: strictObject({
    subflowTriggerId: textOrNumber.describe("The id or key of the child's trigger"),
    dataTemplate,
  }),
  effects: ['starts'],
  compile({ subflowTriggerId, dataTemplate }, build) {
    const { ref } = build;
    const params = build.objectTemplate('dataTemplate', dataTemplate);
    build.dependsOn('subflows', 'subflowTriggerId', subflowTriggerId);
    return (run) =>
      run.host
        .startSubflow(subflowTriggerId, params(run), { ...run.strand, path: `${run.strand.path}/${ref}` })
        .then(advance);
  },
});
