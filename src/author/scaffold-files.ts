import { definedKinds } from '../manifest/kinds.js';
import { listAt, textAt } from '../record/fields.js';
import { KYMA_GROUP, KYMA_NAMESPACE } from '../record/names.js';
import { groupOf, isCrd, type KubeObject, valueAt } from '../record/object.js';
import { writeYaml } from '../yaml/write.js';

export const MANIFEST_FILE = 'manifest.yaml';
export const DEFAULT_CR_FILE = 'default-cr.yaml';

const MAX_KIND_STEM = 50;
const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'];

/** A CRD for a module that has none for its own CR. With no `status.state`, it needs no operator to be Ready. */
export function starterCrd(module: string): KubeObject {
  const stem = module
    .replace(/^(?=\d)/, 'm-')
    .replace(/(?:^|-+)(.)/g, (_, letter: string) => letter.toUpperCase())
    .slice(0, MAX_KIND_STEM);
  const kind = `${stem}Module`;
  const plural = `${kind.toLowerCase()}s`;
  const spec = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${KYMA_GROUP}` },
    spec: {
      group: KYMA_GROUP,
      names: { kind, plural },
      scope: 'Namespaced',
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
    },
  };
}

/** The CRD of the module's own CR, where the manifest has one by Kyma's convention. */
export function ownCrd(module: string, objects: readonly KubeObject[]): KubeObject | undefined {
  const starter = starterCrd(module).metadata.name;
  const isNamedAfterModule = (crd: KubeObject): boolean =>
    definedKinds([crd]).some(
      ({ group, kind }) => group === KYMA_GROUP && kind.toLowerCase() === module.replaceAll('-', ''),
    );
  return objects.filter(isCrd).find((crd) => crd.metadata.name === starter || isNamedAfterModule(crd));
}

export function instanceOf({ spec }: KubeObject): KubeObject {
  const stored = listAt(spec, 'versions').find((version) => valueAt(version, 'storage'));
  return {
    apiVersion: `${textAt(spec, 'group')}/${textAt(stored, 'name')}`,
    kind: String(textAt(spec, 'names', 'kind')),
    metadata: { name: 'default', namespace: textAt(spec, 'scope') === 'Cluster' ? undefined : KYMA_NAMESPACE },
    spec: {},
  };
}

export function configText(component: string, module: string, version: string, objects: readonly KubeObject[]): string {
  const workload = objects.find(({ kind }) => WORKLOADS.includes(kind));
  const manager = workload && {
    name: workload.metadata.name,
    namespace: workload.metadata.namespace,
    group: groupOf(workload.apiVersion),
    version: 'v1',
    kind: workload.kind,
  };
  const home = `https://example.com/${module}`;
  return [
    writeYaml({ name: component, version }),
    writeYaml({ manifest: MANIFEST_FILE, defaultCR: DEFAULT_CR_FILE }),
    manager ? writeYaml({ manager }) : '',
    '\n# Replace these four with your own.\n',
    writeYaml({ repository: home, documentation: `${home}/docs`, team: `kyma/${module}` }),
    writeYaml({ icons: [{ name: 'module-icon', link: `${home}/icon.svg` }] }),
  ].join('');
}
