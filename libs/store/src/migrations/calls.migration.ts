import { ForwardMigration } from './forward-migration.js';

export class Calls1798761600004 extends ForwardMigration {
  protected readonly sql = `
    -- The secret is sealed with the exact text of the settings, which jsonb would not keep.
    CREATE TABLE headrace.credential (
      name text PRIMARY KEY,
      settings json NOT NULL,
      sealed text NOT NULL
    );

    CREATE TABLE headrace.robot (
      name text PRIMARY KEY,
      credential text REFERENCES headrace.credential,
      settings json NOT NULL
    );

    -- One row is a question and its answer. They are JSON strings, since text cannot hold every character.
    CREATE TABLE headrace.conversation_turn (
      id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      created_time timestamptz NOT NULL DEFAULT now(),
      robot text NOT NULL REFERENCES headrace.robot ON DELETE CASCADE,
      conversation text NOT NULL,
      question json NOT NULL,
      answer json NOT NULL
    );
    CREATE INDEX ON headrace.conversation_turn (robot, conversation, id);
    CREATE INDEX ON headrace.conversation_turn (created_time);`;
}
