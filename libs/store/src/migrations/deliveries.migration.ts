import { ForwardMigration } from './forward-migration.js';

export class Deliveries1798761600005 extends ForwardMigration {
  protected readonly sql = `
    CREATE TABLE headrace.report (
      id uuid PRIMARY KEY,
      created_time timestamptz NOT NULL DEFAULT now(),
      run_id bigint NOT NULL,
      file_name text NOT NULL,
      content_type text NOT NULL,
      bytes integer NOT NULL DEFAULT 0
    );
    CREATE INDEX ON headrace.report (created_time);

    -- A file in pieces, so that neither its writer nor a reader holds all of it.
    CREATE TABLE headrace.report_chunk (
      report_id uuid REFERENCES headrace.report ON DELETE CASCADE,
      start integer,
      data bytea NOT NULL,
      PRIMARY KEY (report_id, start)
    );

    CREATE TABLE headrace.inbox_message (
      id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      created_time timestamptz NOT NULL DEFAULT now(),
      read_time timestamptz,
      run_id bigint NOT NULL,
      recipient text NOT NULL,
      sender text,
      subject text,
      message text NOT NULL,
      data json,
      attachments json NOT NULL
    );
    CREATE INDEX ON headrace.inbox_message (recipient, id);
    CREATE INDEX ON headrace.inbox_message (read_time) WHERE read_time IS NOT NULL;`;
}
