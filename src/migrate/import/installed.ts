import { isModuleVersion } from '../../model/imported-versions.js';
import { listAt, textAt } from '../../record/fields.js';
import { type Inventory, kymaKey } from './inventory.js';

/** What lifecycle-manager knows about one cluster's modules. */
export interface Installed {
  versions: Map<string, string>;
  /** Modules that may be running, at a version that it has lost track of. */
  unknown: Set<string>;
}

export function installedIn(kyma: unknown, { manifests }: Pick<Inventory, 'manifests'>): Installed {
  const versions = new Map(manifests.get(kymaKey(kyma)));
  const unknown = new Set<string>();
  const hasManifests = versions.size > 0;
  for (const status of listAt(kyma, 'status', 'modules')) {
    const [name = '', version = '', state] = ['name', 'version', 'state'].map((key) => textAt(status, key));
    if (versions.has(name)) continue;
    // An unmanaged module's status follows the channel, while the module stays put.
    if (state !== 'Unmanaged' && isModuleVersion(name, version)) versions.set(name, version);
    // A look-up error wipes the version from the status, but not the Manifest.
    else if (state === 'Unmanaged' || !hasManifests) unknown.add(name);
  }
  return { versions, unknown };
}
