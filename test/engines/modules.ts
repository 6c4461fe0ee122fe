import { configMap, deployment, type TestFleet } from '../support/fleet.js';

export const GROUP = 'parts.example.com';

/** Ships in every module, with equal content. */
const shared = configMap('shared', { owner: 'everybody' });

export function instance(module: string, name: string) {
  const kind = module[0].toUpperCase() + module.slice(1);
  return { apiVersion: `${GROUP}/v1`, kind, metadata: { name, namespace: 'kyma-system' }, spec: { size: 1 } };
}

export function crd(module: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${module}s.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind: instance(module, '').kind, plural: `${module}s` },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

/** An operator with a CRD and a default CR, in 1.0.0 and 2.0.0. Each version has a ConfigMap that the other lacks. */
export function addModule(fleet: TestFleet, name: string) {
  for (const major of [1, 2]) {
    const operator = deployment(name, `registry.example.com/${name}:${major}.0.0`);
    const objects = [crd(name), operator, configMap(`${name}-v${major}`), shared];
    fleet.module(name, `${major}.0.0`, { objects, data: instance(name, 'default') });
  }
  fleet.channels(name, { regular: '1.0.0' });
}
