import { create } from './flows.js';
import { until } from './until.js';

export const MODELS = 'Item=item,Effect=effect';

/**
 * Flows watch `item` and leave their mark in `effect`. A row in `obstacle` makes the insert of a note fail or hang, and
 * `peers` counts the transactions that were inserting for the same `lane` at that moment.
 */
export const SCHEMA = `
  CREATE TABLE item (id bigint PRIMARY KEY, n integer, name text, secret text, pin integer, amount numeric,
    day date, at timestamp, instant timestamptz, opens time);
  CREATE TABLE effect (id serial PRIMARY KEY, note text, lane integer NOT NULL DEFAULT 0, peers integer);
  CREATE TABLE obstacle (note text, kind text);
  CREATE VIEW inserting AS SELECT objid::integer AS lane, pid FROM pg_locks WHERE locktype = 'advisory' AND classid = 7
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
  CREATE FUNCTION obstruct() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM pg_advisory_lock_shared(7, NEW.lane);
    NEW.peers := (SELECT count(*) FROM inserting WHERE lane = NEW.lane);
    WHILE EXISTS (SELECT FROM obstacle WHERE kind = 'hang' AND NEW.note LIKE note) LOOP PERFORM pg_sleep(0.01); END LOOP;
    PERFORM pg_advisory_unlock_shared(7, NEW.lane);
    IF EXISTS (SELECT FROM obstacle WHERE kind = 'fail' AND NEW.note LIKE note) THEN RAISE 'obstructed'; END IF;
    RETURN NEW;
  END $$;
  CREATE TRIGGER obstruct BEFORE INSERT ON effect FOR EACH ROW EXECUTE FUNCTION obstruct();`;

export const note = (text, key = 'note', more = {}) => create(key, 'Effect', { note: text, ...more });

/** An async flow with one trigger, whose key is the flow's name. */
export const flowOn = (name, trigger, nodeList, more = {}) => ({
  name,
  triggerList: [{ key: name, ...trigger }],
  nodeList,
  ...more,
});

export const API = { eventType: 'ApiEvent' };

/** The notes that begin with a prefix, in the order in which they were written. */
export const notesOf = async (db, prefix = '') =>
  (await db.query('SELECT note FROM effect WHERE starts_with(note, $1) ORDER BY id', [prefix])).map((row) => row.note);

export const untilNotes = (db, prefix, count) =>
  until(`there are ${count} notes "${prefix}"`, async () => {
    const notes = await notesOf(db, prefix);
    return notes.length >= count && notes;
  });

/** Gives the function that removes the obstacle. */
export async function obstruct(db, kind, pattern) {
  await db.query('INSERT INTO obstacle VALUES ($1, $2)', [pattern, kind]);
  return () => db.query('DELETE FROM obstacle WHERE note = $1', [pattern]);
}

export const untilInserting = (db, count, lane = 0) =>
  until(`${count} runs are inserting`, async () => {
    return (await db.query('SELECT FROM inserting WHERE lane = $1', [lane])).length >= count;
  });

export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
