import { classify } from '../../model/classify.js';
import { isModuleVersion } from '../../model/imported-versions.js';
import { type Problem, problemsOf } from '../../problem/problem.js';
import { textAt } from '../../record/fields.js';
import { KYMA_GROUP } from '../../record/names.js';
import { groupOf } from '../../record/object.js';
import type { YamlDocument } from '../../yaml/read.js';

/** The objects of a dump that an import reads. Any other, such as a Secret, is dropped as soon as it is seen. */
export interface Inventory {
  Kyma: YamlDocument[];
  ModuleTemplate: YamlDocument[];
  ModuleReleaseMeta: YamlDocument[];
  /** By `kymaKey` and module: what the control plane's Manifests say is installed. Only they show mandatory modules. */
  manifests: Map<string, Map<string, string>>;
  /** Where the Manifests get their content. */
  repositories: Set<string>;
  problems: Problem[];
}

export function kymaKey(object: unknown, name = textAt(object, 'metadata', 'name')): string {
  return `${textAt(object, 'metadata', 'namespace')}/${name}`;
}

export async function takeInventory(documents: AsyncIterable<YamlDocument>): Promise<Inventory> {
  const inventory: Inventory = {
    Kyma: [],
    ModuleTemplate: [],
    ModuleReleaseMeta: [],
    manifests: new Map(),
    repositories: new Set(),
    problems: [],
  };
  for await (const document of documents) {
    const { value } = document;
    if (textAt(value, 'kind') === 'Manifest' && groupOf(textAt(value, 'apiVersion') ?? '') === KYMA_GROUP) {
      addManifest(inventory, value);
      continue;
    }
    try {
      const kind = classify(document);
      if (kind !== 'own' && kind !== 'foreign') inventory[kind].push(document);
    } catch (error) {
      inventory.problems.push(...problemsOf(error));
    }
  }
  return inventory;
}

function addManifest({ manifests, repositories }: Inventory, manifest: unknown): void {
  const label = (name: string): string => textAt(manifest, 'metadata', 'labels', `${KYMA_GROUP}/${name}`) ?? '';
  const [module, version] = [label('module-name'), textAt(manifest, 'spec', 'version') ?? ''];
  if (!isModuleVersion(module, version)) return;
  const key = kymaKey(manifest, label('kyma-name'));
  manifests.set(key, (manifests.get(key) ?? new Map<string, string>()).set(module, version));
  const repository = textAt(manifest, 'spec', 'install', 'source', 'repo');
  if (repository) repositories.add(repository);
}
