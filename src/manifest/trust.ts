import type { TrustRule } from '../model/settings/ocm.js';
import type { ComponentDescriptor } from '../ocm/descriptor.js';
import { requireBoundContent } from '../ocm/signing/digests.js';
import { readCertificates, readPublicKey } from '../ocm/signing/pem.js';
import { requireSignature, type Trust } from '../ocm/signing/signature.js';
import { fail, type Position } from '../problem/problem.js';
import { readText, resolveLink, type Tree } from '../source/tree.js';
import { locate, type Origin } from '../yaml/origin.js';
import type { SourceText } from '../yaml/syntax.js';

/** The keys and certificates that a rule of the settings names. `origin` is the rule's. */
export function readTrust(tree: Tree, { keys = [], authorities = [] }: TrustRule, origin: Origin, now: Date): Trust {
  if (keys.length + authorities.length === 0) {
    fail('invalid-field', 'This trust rule names nobody. Give it keys or authorities.', locate(origin));
  }
  const read = (file: string, positionOf: () => Position): SourceText =>
    readText(tree, resolveLink(tree, origin.source.file, file, positionOf)) ??
    fail('no-key', `There is no file ${file}. Add it, or correct the path.`, positionOf());
  return {
    keys: keys.map((file, index) => readPublicKey(read(file, () => locate(origin, 'keys', index)))),
    authorities: authorities.map(({ ca, subject, allowExpired }, index) => ({
      roots: readCertificates(read(ca, () => locate(origin, 'authorities', index, 'ca'))),
      subject,
      at: allowExpired ? undefined : now,
    })),
  };
}

export function requireTrusted(descriptor: ComponentDescriptor, trust: Trust): void {
  requireSignature(descriptor, trust);
  requireBoundContent(descriptor.component);
}
