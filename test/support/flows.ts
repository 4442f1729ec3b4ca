/** Short forms of the parts of a flow document. */
export const node = (key, nodeType, nodeParams, more = {}) => ({ key, nodeType, nodeParams, ...more });

export const validate = (key, expression, exceptionMsg = `${key} failed`) =>
  node(key, 'ValidateData', { expression, exceptionMsg });

export const compute = (key, expression, valueType = 'BigDecimal') =>
  node(key, 'ComputeData', { expression, valueType });

export const get = (key, modelName, getDataType, params = {}) =>
  node(key, 'GetData', { modelName, getDataType, ...params });

export const create = (key, modelName, rowTemplate) => node(key, 'CreateData', { modelName, rowTemplate });

export const update = (key, modelName, pkVariable, rowTemplate) =>
  node(key, 'UpdateData', { modelName, pkVariable, rowTemplate });

export const reply = (dataTemplate) => node('reply', 'ReturnData', { dataTemplate });

/** A sync flow whose API trigger has the flow's name as its key. */
export const apiFlow = (name, nodeList, more = {}) => ({
  name,
  sync: true,
  triggerList: [{ key: name, eventType: 'ApiEvent' }],
  nodeList,
  ...more,
});

/** An async flow on a model's rows. */
export const rowFlow = (name, sourceModel, eventType, nodeList, more = {}, trigger = {}) => ({
  name,
  triggerList: [{ key: name, eventType, sourceModel, ...trigger }],
  nodeList,
  ...more,
});
