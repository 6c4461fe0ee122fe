import { deployment } from '../support/fleet.js';

export const ROLES = 'rbac.authorization.k8s.io';

/** A copy with dotted paths set, or removed by `undefined`. */
export function changed(object, changes) {
  const copy = structuredClone(object);
  for (const [path, value] of Object.entries(changes)) {
    const steps = path.split('.');
    const last = steps.pop();
    const parent = steps.reduce((here, step) => (here[step] ??= {}), copy);
    if (value === undefined) delete parent[last];
    else parent[last] = value;
  }
  return copy;
}

export const object = (apiVersion, kind, name, body = {}, namespace = 'kyma-system') => ({
  apiVersion,
  kind,
  metadata: { name, ...(namespace && { namespace }) },
  ...body,
});

export const operator = (version, name = 'keda') => deployment(name, `registry.example.com/${name}:${version}`);

export const relabelled = (workload) =>
  changed(workload, { 'spec.selector.matchLabels.app': 'other', 'spec.template.metadata.labels.app': 'other' });

export const secret = (stringData) => object('v1', 'Secret', 'login', { stringData });

const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** The storage version has a star, as in `crd(['v1alpha1', 'v1*'])`. */
export const crd = (versions = ['v1*'], spec = OPEN, group = 'example.com') =>
  object(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    `scalers.${group}`,
    {
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind: 'Scaler', plural: 'scalers' },
        versions: versions.map((name) => ({
          name: name.replace('*', ''),
          served: true,
          storage: name.endsWith('*'),
          schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
        })),
      },
    },
    '',
  );

export const scaler = (spec, name = 'default', group = 'example.com') =>
  object(`${group}/v1`, 'Scaler', name, { spec });

export const clusterRole = (name, ...rules) => object(`${ROLES}/v1`, 'ClusterRole', name, { rules }, '');

export const clusterRoleBinding = (role, name = 'keda') =>
  object(
    `${ROLES}/v1`,
    'ClusterRoleBinding',
    name,
    {
      roleRef: { apiGroup: ROLES, kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', name: 'keda', namespace: 'kyma-system' }],
    },
    '',
  );

export const named = (cluster) => ({ matchLabels: { 'kyma-gitops/cluster': cluster } });
