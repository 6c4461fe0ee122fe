import type { BuiltComponent } from '../component/write.js';
import { findImages } from '../manifest/images.js';
import { completeModuleCR, kindsOf } from '../manifest/prepare.js';
import type { ComponentDescriptor } from '../ocm/descriptor.js';
import { moduleDescriptor } from '../ocm/resource-list.js';
import type { Problem } from '../problem/problem.js';
import { KYMA_API_VERSION, KYMA_GROUP } from '../record/names.js';
import { groupOf, type KubeObject } from '../record/object.js';
import { locate } from '../yaml/origin.js';
import { writeYaml } from '../yaml/write.js';
import type { ModuleConfig } from './module-config.js';
import { type AuthoredModule, objectsOf } from './module.js';

export interface NewFile {
  name: string;
  text: string;
}

export function componentOf(module: AuthoredModule): BuiltComponent {
  const { config, manifest } = module;
  const cr = defaultCROf(module);
  const defaultCR = cr && writeYaml(cr);
  const images = findImages(objectsOf(manifest), cr);
  const content = { component: config.name, version: config.version, manifest: manifest.text, defaultCR, images };
  const blobs = [manifest.text, ...(defaultCR ? [defaultCR] : [])].map((text) => Buffer.from(text));
  return { descriptor: moduleDescriptor(content), blobs };
}

/** The manifest, then one template for the version, or else one for each of these channels. */
export function templateFiles(
  module: AuthoredModule,
  { descriptor }: BuiltComponent,
  perChannel: readonly string[] = [],
): NewFile[] {
  const { config, manifest } = module;
  const manifestFile = `${config.module}-${config.version}-manifest.yaml`;
  const templates = (perChannel.length > 0 ? perChannel : [undefined]).map((channel) => ({
    name: templateFileName(config, channel),
    text: writeYaml(moduleTemplate(module, descriptor, manifestFile, channel)),
  }));
  return [{ name: manifestFile, text: manifest.text }, ...templates];
}

export function templateFileName({ module, version }: ModuleConfig, channel?: string): string {
  return `${module}-${channel ?? version}.yaml`;
}

export function releaseMetaFile({ module, name, namespace }: ModuleConfig, assignments: object): NewFile {
  const spec = { moduleName: module, ocmComponentName: name, ...assignments };
  const metadata = { name: module, namespace };
  return {
    // No channel has a dash in its name, so no template's file can have this one.
    name: `${module}-release-meta.yaml`,
    text: writeYaml({ apiVersion: KYMA_API_VERSION, kind: 'ModuleReleaseMeta', metadata, spec }),
  };
}

function defaultCROf({ manifest, defaultCR }: AuthoredModule): KubeObject | undefined {
  return defaultCR && completeModuleCR(defaultCR, kindsOf(objectsOf(manifest), {}));
}

function moduleTemplate(
  module: AuthoredModule,
  descriptor: ComponentDescriptor,
  manifestFile: string,
  channel?: string,
): KubeObject {
  const { config, manifest } = module;
  const { version, repository, documentation, icons, manager } = config;
  const data = defaultCROf(module);
  const isClusterScoped = data && !kindsOf(objectsOf(manifest), {})(groupOf(data.apiVersion), data.kind).namespaced;
  return {
    apiVersion: KYMA_API_VERSION,
    kind: 'ModuleTemplate',
    metadata: {
      name: `${config.module}-${channel ?? version.toLowerCase().replace('+', '-')}`,
      namespace: config.namespace,
      labels: {
        ...config.labels,
        [`${KYMA_GROUP}/module-name`]: config.module,
        ...(config.beta && { [`${KYMA_GROUP}/beta`]: 'true' }),
        ...(config.internal && { [`${KYMA_GROUP}/internal`]: 'true' }),
      },
      annotations: { ...config.annotations, [`${KYMA_GROUP}/is-cluster-scoped`]: String(Boolean(isClusterScoped)) },
    },
    spec: {
      moduleName: config.module,
      version,
      channel,
      requiresDowntime: config.requiresDowntime ?? false,
      info: repository && documentation ? { repository, documentation, icons } : undefined,
      manager: manager && { group: '', ...manager, namespace: manager.namespace || undefined },
      associatedResources: config.associatedResources?.map((kind) => ({ group: '', ...kind })),
      data,
      descriptor,
      resources: [
        // Upstream's CRD wants a URI here, which a bare path is not.
        { name: 'rawManifest', link: `file:${manifestFile}` },
        ...(config.resources ?? []).filter(({ name }) => name !== 'rawManifest'),
      ],
    },
  };
}

/** lifecycle-manager's CRDs allow fewer names and versions than a fleet does. */
export function upstreamWarnings({ module, version, origin }: ModuleConfig): Problem[] {
  const warning = (field: string, rule: string): Problem => ({
    code: 'not-upstream',
    message: `A fleet takes this ${field}, but lifecycle-manager's CRDs do not: they want ${rule}.`,
    position: locate(origin, field),
  });
  const isPlainVersion = version.length <= 32 && /^[\d.]+(?:-[A-Za-z-][\dA-Za-z-]*)?$/.test(version);
  return [
    ...(/^[a-z]{3,}(?:-[a-z]{3,})*$/.test(module) ? [] : [warning('name', 'words of three letters or more')]),
    ...(isPlainVersion ? [] : [warning('version', 'at most a short, one-word suffix, as in 1.2.0-rc1')]),
  ];
}
