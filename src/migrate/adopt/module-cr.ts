import type { KubeClient } from '../../kube/client.js';
import { readRevision } from '../../output/read-revision.js';
import type { Problem } from '../../problem/problem.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { describeObject, groupOf, identityKey, type KubeObject } from '../../record/object.js';
import { folderTree } from '../../source/folder-tree.js';

export interface ModuleCRFinding {
  /** The admin's CR, which the agent will take for the module's own. */
  kept?: string;
  warnings: Problem[];
  errors: Problem[];
}

/** `adopt` never writes the module CR. But the agent creates one where none has the name that it expects. */
export async function checkModuleCR(
  client: KubeClient,
  out: string,
  module: ModuleExpectation,
): Promise<ModuleCRFinding> {
  const { defaultCR, objects } = readRevision(folderTree(out), module.name, module.revision ?? '');
  const wanted = module.moduleCR?.replacement ?? defaultCR;
  const served = wanted && (await client.discovery.find(groupOf(wanted.apiVersion), wanted.kind));
  if (!wanted || !served || module.policy === 'Ignore') return { warnings: [], errors: [] };

  const identity = ({ metadata: { name, namespace } }: KubeObject): Parameters<typeof identityKey>[0] => ({
    ...served,
    name,
    namespace: served.namespaced ? namespace : undefined,
  });
  const keyOf = (object: KubeObject): string => identityKey(identity(object));
  const instances = await client.list(served, { metadataOnly: true });
  const name = describeObject(identity(wanted));
  if (instances.some((instance) => keyOf(instance) === keyOf(wanted))) return { kept: name, warnings: [], errors: [] };

  const shipped = new Set(objects.filter(({ kind }) => kind === wanted.kind).map(keyOf));
  const admins = instances.find((instance) => !shipped.has(keyOf(instance)));
  const remedy = `set customResourcePolicy: Ignore for ${module.name}`;
  if (!admins) {
    const message = `There is no ${name}, so the agent will create it. If that is not wanted, ${remedy}.`;
    return { warnings: [{ code: 'no-module-cr', message }], errors: [] };
  }
  const message = `The cluster has ${describeObject(identity(admins))}, and the agent would create ${name} beside it. Give the default CR that name, or ${remedy}.`;
  return { warnings: [], errors: [{ code: 'second-module-cr', message }] };
}
