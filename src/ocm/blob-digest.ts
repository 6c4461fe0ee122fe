import { Type } from '@sinclair/typebox';
import { sha256 } from '../record/digest.js';

/** Strict, because a digest becomes a file's name. */
export const BlobDigest = Type.String({ pattern: '^sha256:[0-9a-f]{64}$', patternHint: 'sha256: and 64 hex digits' });

export function blobDigest(content: string | Uint8Array): string {
  return `sha256:${sha256(content)}`;
}
