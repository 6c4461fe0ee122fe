import { configMap, deployment } from '../../support/fleet.js';

export function crd(group: string, kind: string, { scope = 'Namespaced', versions = ['v1'] } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const spec = {
    type: 'object',
    properties: Object.fromEntries(['size', 'colour'].map((field) => [field, { type: 'string' }])),
  };
  const status = {
    type: 'object',
    properties: { state: { type: 'string' } },
    'x-kubernetes-preserve-unknown-fields': true,
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === versions.length - 1,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', properties: { spec, status } } },
      })),
    },
  };
}

/** A module with a CR of kind Config, users' kinds Widget and Gadget (cluster-scoped), and an operator named like it. */
export function sampleModule(name: string, version = '1.0.0') {
  const group = `${name}.example.com`;
  const apiVersion = `${group}/v1`;
  return {
    objects: [
      crd(group, 'Config'),
      crd(group, 'Widget'),
      crd(group, 'Gadget', { scope: 'Cluster' }),
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'kyma-system' } },
      configMap(name, { version }),
      deployment(name, `registry.example.com/${name}:${version}`),
    ],
    data: {
      apiVersion,
      kind: 'Config',
      metadata: { name: 'default', namespace: 'kyma-system' },
      spec: { size: 'small' },
    },
  };
}
