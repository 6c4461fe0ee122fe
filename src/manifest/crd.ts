import { listAt, textAt } from '../record/fields.js';
import { groupOf, isCrd, type KubeObject, valueAt } from '../record/object.js';

export interface CrdVersion {
  name: string;
  served: boolean;
  storage: boolean;
  schema: unknown;
}

export function versionsOf(crd: KubeObject): CrdVersion[] {
  return listAt(crd, 'spec', 'versions').map((version) => ({
    name: textAt(version, 'name') ?? '',
    served: valueAt(version, 'served') === true,
    storage: valueAt(version, 'storage') === true,
    schema: valueAt(version, 'schema', 'openAPIV3Schema'),
  }));
}

/** The CRD among these objects that defines a CR's kind. */
export function crdFor({ apiVersion, kind }: KubeObject, objects: readonly KubeObject[]): KubeObject | undefined {
  return objects.find(
    (crd) =>
      isCrd(crd) &&
      textAt(crd, 'spec', 'group') === groupOf(apiVersion) &&
      textAt(crd, 'spec', 'names', 'kind') === kind,
  );
}

export function versionFor({ apiVersion }: KubeObject, crd: KubeObject): CrdVersion | undefined {
  return versionsOf(crd).find(({ name }) => apiVersion.endsWith(`/${name}`));
}
