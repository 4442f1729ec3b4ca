import { ForwardMigration } from './forward-migration.js';
import { CHURNS } from './runs.migration.js';

export class Messages1798761600003 extends ForwardMigration {
  protected readonly sql = `
    -- Messages that were published through the database. Without Pulsar this is the topic; with it, the topic's outbox.
    CREATE TABLE headrace.message (
      id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      created_time timestamptz NOT NULL DEFAULT now(),
      send_time timestamptz NOT NULL DEFAULT now(),
      outbound boolean NOT NULL DEFAULT false,
      topic text NOT NULL,
      key text,
      properties json NOT NULL DEFAULT '{}',
      data text NOT NULL
    ) ${CHURNS};
    CREATE INDEX ON headrace.message (topic, id) WHERE NOT outbound;

    -- Spells the topic as topicSchema does.
    CREATE FUNCTION headrace.publish(topic text, data text, id text DEFAULT NULL, key text DEFAULT NULL) RETURNS void
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
      INSERT INTO headrace.message (topic, data, key, properties)
      SELECT CASE WHEN path LIKE '%/%' THEN 'persistent://' || path ELSE path END, $2, $4, json_strip_nulls(json_build_object('id', $3))
      FROM regexp_replace($1, '^(persistent://)?(public/default/)?', '') AS path
    $$;
    REVOKE EXECUTE ON FUNCTION headrace.publish FROM PUBLIC;

    -- The hashed identities of the messages that have been taken in.
    CREATE TABLE headrace.message_receipt (
      identity uuid PRIMARY KEY,
      created_time timestamptz NOT NULL DEFAULT now()
    );
    CREATE INDEX ON headrace.message_receipt (created_time);

    CREATE TABLE headrace.dead_letter (
      id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      created_time timestamptz NOT NULL DEFAULT now(),
      topic text NOT NULL,
      reader text NOT NULL,
      reason text NOT NULL,
      envelope json NOT NULL,
      data bytea NOT NULL
    );

    CREATE TABLE headrace.schedule (
      id text PRIMARY KEY,
      name text,
      cron text NOT NULL,
      timezone text NOT NULL,
      missed text NOT NULL,
      overlap text NOT NULL,
      active boolean NOT NULL,
      next_time timestamptz NOT NULL,
      last_time timestamptz
    );
    CREATE INDEX ON headrace.schedule (next_time) WHERE active;`;
}
