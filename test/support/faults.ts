/** SQL that refuses this text in the table `log` until some event has used up that many attempts. */
export const failLog = (name, text, attempts) => `
  CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF NOT EXISTS (SELECT FROM headrace.flow_event WHERE attempts >= ${attempts}) THEN RAISE EXCEPTION 'not yet'; END IF;
    RETURN NEW;
  END $$;
  CREATE TRIGGER ${name} BEFORE INSERT ON log FOR EACH ROW WHEN (NEW.text = '${text}') EXECUTE FUNCTION ${name}();`;

/** Runs SQL in a transaction that stays open, with its locks, until the returned function ends it. */
export async function hold(db, sql) {
  const client = await db.connect();
  await client.query(`BEGIN; ${sql}`);
  return (ending = 'COMMIT') => client.query(ending);
}

export const range = (count) => Array.from({ length: count }, (_, index) => index + 1);
