import { join } from 'node:path';
import { type BuiltComponent, writeComponent } from '../component/write.js';
import { signComponents } from '../ocm/signing/sign.js';
import type { Signer } from '../ocm/signing/signature.js';
import { getComponent } from '../ocm/store/component.js';
import { withWorkspace } from '../ocm/store/repository.js';
import { withTempFolder } from '../tool/temp-folder.js';

/** Signing asks each image's registry for its digest. */
export function signedComponent(component: BuiltComponent, signer: Signer): Promise<BuiltComponent> {
  return withTempFolder(async (folder) => {
    const archive = join(folder, 'component.ctf');
    await writeComponent(component, archive);
    await signComponents(archive, signer, false);
    const { descriptor } = await withWorkspace(async (workspace) =>
      getComponent(await workspace.open(archive), component.descriptor.component),
    );
    return { ...component, descriptor };
  });
}
