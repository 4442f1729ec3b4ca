import { CallError, type Sql } from '@app/engine';
import type { ValueObject } from '@app/expression';
import {
  splitCredential,
  type Credential,
  type CredentialInput,
  type CredentialOf,
  type CredentialType,
} from './credential.js';
import type { Keyring } from './keyring.js';

type Row = [name: string, settings: string, sealed: string];

/** A credential without its secret. `key` says which key of this process opens it. */
export type CredentialView = ValueObject & { name: string; type: CredentialType; key: 'current' | 'earlier' | 'none' };

const SELECT = 'SELECT name, settings, sealed FROM headrace.credential';

/** The secret is sealed together with its name and hosts, so editing those in the table makes it unreadable. */
const contextOf = (name: string, settings: string): string => `${name} ${settings}`;

/** The stored credentials. Every method works on the connection that its caller already has. */
export class Vault {
  constructor(private readonly keyring: Keyring) {}

  /** The credential with its secret. Throws a CallError if there is none of these types, or it cannot be decrypted. */
  async open<Type extends CredentialType>(sql: Sql, name: string, types: readonly Type[]): Promise<CredentialOf<Type>> {
    const [row] = await sql.query<Row>(`${SELECT} WHERE name = $1`, [name]);
    if (!row) throw new CallError(`There is no credential "${name}"`, { permanent: true });
    const opened = this.unseal(row);
    if (!opened) {
      const cause = this.keyring.hasKey
        ? 'it was stored under another HEADRACE_SECRET_KEY, or its row has been edited'
        : 'HEADRACE_SECRET_KEY is not set in this process';
      // Not permanent: in the middle of a rotation, another process may have the key.
      throw new CallError(`The credential "${name}" cannot be decrypted: ${cause}`);
    }
    const credential = { ...JSON.parse(row[1]), ...JSON.parse(opened.plain), name } as Credential;
    if (!types.includes(credential.type as Type)) {
      throw new CallError(`The credential "${name}" is of type ${credential.type}, not ${types.join(' or ')}`, {
        permanent: true,
      });
    }
    return credential as CredentialOf<Type>;
  }

  /** Replaces the whole credential, so nobody can point a secret that they do not know at another host. */
  async put(sql: Sql, name: string, input: CredentialInput): Promise<CredentialView> {
    const { shown, secret } = splitCredential(input);
    const settings = JSON.stringify(shown);
    const row: Row = [name, settings, this.keyring.seal(JSON.stringify(secret), contextOf(name, settings))];
    await sql.query(
      `INSERT INTO headrace.credential (name, settings, sealed) VALUES ($1, $2, $3)
       ON CONFLICT (name) DO UPDATE SET settings = $2, sealed = $3`,
      row,
    );
    return this.viewOf(row);
  }

  async list(sql: Sql): Promise<CredentialView[]> {
    return (await sql.query<Row>(`${SELECT} ORDER BY name`)).map((row) => this.viewOf(row));
  }

  async delete(sql: Sql, name: string): Promise<void> {
    await sql.query('DELETE FROM headrace.credential WHERE name = $1', [name]);
  }

  /** Encrypts under the current key whatever is under an earlier one. */
  async rotate(sql: Sql): Promise<{ rotated: string[]; unreadable: string[] }> {
    const [rotated, unreadable]: [string[], string[]] = [[], []];
    for (const row of await sql.query<Row>(`${SELECT} ORDER BY name`)) {
      const [name, settings, sealed] = row;
      const opened = this.unseal(row);
      if (!opened) unreadable.push(name);
      if (opened?.key !== 'earlier') continue;
      // A credential that has been replaced meanwhile stays as it is.
      await sql.query('UPDATE headrace.credential SET sealed = $3 WHERE name = $1 AND sealed = $2', [
        name,
        sealed,
        this.keyring.seal(opened.plain, contextOf(name, settings)),
      ]);
      rotated.push(name);
    }
    return { rotated, unreadable };
  }

  private unseal([name, settings, sealed]: Row): ReturnType<Keyring['open']> {
    return this.keyring.open(sealed, contextOf(name, settings));
  }

  private viewOf(row: Row): CredentialView {
    return { name: row[0], ...JSON.parse(row[1]), key: this.unseal(row)?.key ?? 'none' } as CredentialView;
  }
}

/** Needs no key, so a process that only publishes flows can check their names. */
export async function credentialTypes(sql: Sql): Promise<Map<string, string>> {
  return new Map(await sql.query<[string, string]>("SELECT name, settings->>'type' FROM headrace.credential"));
}
