import { node } from '../support/flows.js';
import { startRig } from '../support/service.js';

export const startControlRig = (more = {}) =>
  startRig(
    `CREATE TABLE item (id serial PRIMARY KEY, rank int, secret text, state text NOT NULL DEFAULT 'new');
     CREATE TABLE log (id serial PRIMARY KEY, note text NOT NULL CHECK (note <> 'bad'))`,
    'Item=item,Log=log',
    more,
  );

export const notes = async (rig) => (await rig.db.query('SELECT note FROM log ORDER BY id')).map(({ note }) => note);

export const log = (key, note) => node(key, 'CreateData', { modelName: 'Log', rowTemplate: { note } });

export const each = (key, dataSetParam, loopItemNaming, childNodes, params = {}) =>
  node(key, 'LoopByDataset', { dataSetParam, loopItemNaming, ...params }, { childNodes });

export const scope = (key, childNodes, more = {}) => node(key, 'Scope', {}, { childNodes, ...more });

export const give = (key, dataTemplate) => node(key, 'ReturnData', { dataTemplate });

export const edge = (source, target, more = {}) => ({ source, target, ...more });
