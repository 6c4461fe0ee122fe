// lifecycle-manager's objects, as `kubectl get` shows them.
export const OP = 'operator.kyma-project.io';
const apiVersion = `${OP}/v1beta2`;

const served = (name, metadata = {}) => ({
  name,
  namespace: 'kcp-system',
  uid: `uid-${name}`,
  resourceVersion: '7',
  creationTimestamp: '2026-01-01T00:00:00Z',
  ...metadata,
});

/** `modules` maps each name to its installed version, or to `{version, state, ...entry}`. */
export function kyma(name, modules, { channel = 'regular', ...metadata } = {}) {
  const all = Object.entries(modules).map(([name, given]) => ({
    name,
    ...(typeof given === 'string' ? { version: given } : given),
  }));
  return {
    apiVersion,
    kind: 'Kyma',
    metadata: served(name, metadata),
    spec: { channel, modules: all.map(({ version, state, ...entry }) => ({ managed: true, ...entry })) },
    status: { state: 'Ready', modules: all.map(({ name, version, state = 'Ready' }) => ({ name, version, state })) },
  };
}

export const template = (moduleName, version, spec = {}, metadata = {}) => ({
  apiVersion,
  kind: 'ModuleTemplate',
  metadata: served(`${moduleName}-${version}`, metadata),
  spec: {
    moduleName,
    version,
    descriptor: {},
    resources: [{ name: 'rawManifest', link: `${version}.yaml` }],
    ...spec,
  },
});

export const releaseMeta = (moduleName, channels, spec = {}) => ({
  apiVersion,
  kind: 'ModuleReleaseMeta',
  metadata: served(moduleName),
  spec: {
    moduleName,
    ocmComponentName: `kyma-project.io/module/${moduleName}`,
    channels: channels && Object.entries(channels).map(([channel, version]) => ({ channel, version })),
    ...spec,
  },
});

export const manifest = (
  kymaName,
  module,
  version,
  repo = 'https://registry.example.com/kyma/component-descriptors',
) => ({
  apiVersion,
  kind: 'Manifest',
  metadata: served(`${kymaName}-${module}-1`, {
    labels: { [`${OP}/kyma-name`]: kymaName, [`${OP}/module-name`]: module },
  }),
  spec: { version, remote: true, install: { name: 'raw-manifest', source: { repo, type: 'oci-ref' } } },
});

export const list = (items) => ({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
