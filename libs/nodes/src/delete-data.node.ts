import { advance, defineNode, strictObject } from '@app/engine';
import { filters, modelName, pkVariable } from './params.js';

export const deleteData = defineNode({
  type: 'DeleteData',
  metadata: { label: 'Delete rows', category: 'Data', description: 'Deletes the matching rows and gives their count.' },
  params: strictObject({ modelName, pkVariable, filters }),
  effects: ['writes'],
  compile(params, build) {
    const remove = build.data.change(build.data.model(params.modelName), params);
    return (run) => remove(run).then(({ count }) => advance(count));
  },
});
