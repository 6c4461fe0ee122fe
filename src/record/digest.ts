import { createHash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** JSON with sorted keys, and exact for `bigint`. */
export function canonicalJson(value: unknown): string {
  return stringify(value) ?? 'null';
}

/** A short digest of data, whatever its key order. */
export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value)).slice(0, 12);
}
