import { describeComponent, type Signature } from '../descriptor.js';
import { openComponents } from '../store/component.js';
import { withWorkspace } from '../store/repository.js';
import { checkContent } from './content.js';
import { requireBoundContent } from './digests.js';
import { requireSignature, type Trust } from './signature.js';

export interface Verified {
  component: string;
  signature: Signature;
  /** Resources whose digests are signed, but whose content was not compared with them. */
  unseen: string[];
}

export interface VerifyOptions {
  /** Only the signature of this name counts. */
  signature?: string;
  /** Whether to compare images with their registries. By default, only for a component that is in a registry. */
  images?: boolean;
}

/** Throws a `ProblemError` unless each component at the address is intact, and signed by someone trusted. */
export function verifyComponents(address: string, trust: Trust, options: VerifyOptions = {}): Promise<Verified[]> {
  return withWorkspace(async (workspace) => {
    const verified: Verified[] = [];
    for (const stored of await openComponents(workspace, address)) {
      const { descriptor, repository } = stored;
      const signature = requireSignature(descriptor, trust, options.signature);
      requireBoundContent(descriptor.component);
      const { unseen } = await checkContent(stored, {
        workspace,
        normalisation: signature.digest.normalisationAlgorithm,
        looksUp: () => options.images ?? repository?.prefix !== undefined,
      });
      verified.push({ component: describeComponent(descriptor.component), signature, unseen });
    }
    return verified;
  });
}
