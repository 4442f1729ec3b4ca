import { Keyring, Vault } from './credentials/index.js';
import { AddressGuard, HttpClient } from './http/index.js';

/** What the nodes that reach outside share in one process. */
export interface Outside {
  readonly vault: Vault;
  readonly http: HttpClient;
}

export interface OutsideSettings {
  secretKey?: string;
  earlierSecretKeys?: readonly string[];
  httpAllow?: readonly string[];
}

export const createOutside = ({ secretKey, earlierSecretKeys = [], httpAllow = [] }: OutsideSettings): Outside => ({
  vault: new Vault(new Keyring(secretKey, earlierSecretKeys)),
  http: new HttpClient(new AddressGuard(httpAllow)),
});
