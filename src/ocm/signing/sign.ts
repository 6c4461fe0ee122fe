import { fail } from '../../problem/problem.js';
import { canonicalJson } from '../../record/digest.js';
import { describeComponent, hasNoContent, type Signature } from '../descriptor.js';
import { openComponents } from '../store/component.js';
import { withWorkspace } from '../store/repository.js';
import { checkContent } from './content.js';
import { createSignature, signedForm, type Signer } from './signature.js';

/** Signs each component at an address, in place. */
export function signComponents(
  address: string,
  signer: Signer,
  overwrite: boolean,
): Promise<{ component: string; signature: Signature }[]> {
  return withWorkspace(async (workspace) => {
    const signed = [];
    for (const stored of await openComponents(workspace, address)) {
      const { descriptor } = await checkContent(stored, {
        workspace,
        normalisation: signer.normalisation,
        looksUp: ({ digest }) => !digest,
      });
      const { resources, componentReferences } = descriptor.component;
      const component = describeComponent(descriptor.component);
      const open = [...resources.filter((resource) => !hasNoContent(resource)), ...componentReferences].find(
        ({ digest }) => !digest,
      );
      if (open) {
        const remedy = 'Add its digest, or sign the component in its archive or registry.';
        fail(
          'missing-digest',
          `${open.name} of ${component} has no digest, and its content is out of reach. ${remedy}`,
        );
      }
      const signature = createSignature(descriptor, signer);
      const { signatures = [] } = descriptor;
      const previous = signatures.find(({ name }) => name === signer.name);
      const isSame = canonicalJson(previous) === canonicalJson(signature);
      // A signature that no longer fits the descriptor is no loss.
      if (previous && !isSame && !overwrite && signedForm(descriptor, previous.digest)) {
        const remedy = 'Choose another name with --signature, or replace it with --overwrite.';
        fail('conflict', `${component} already has another signature named "${signer.name}". ${remedy}`);
      }
      const others = signatures.filter((other) => other !== previous);
      if (!isSame) await stored.update({ ...descriptor, signatures: [...others, signature] });
      signed.push({ component, signature });
    }
    return signed;
  });
}
