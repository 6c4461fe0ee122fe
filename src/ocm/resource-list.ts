import { sha256 } from '../record/digest.js';
import {
  blobResource,
  type ComponentDescriptor,
  DEFAULT_CR,
  newDescriptor,
  RAW_MANIFEST,
  type Resource,
} from './descriptor.js';
import { elementName, imageResources } from './image-resource.js';

const PROVIDER = 'kyma-gitops';
const CLUSTER_PREFIX = 'kyma-project.io/cluster/';
const MAX_COMPONENT_NAME = 255;

export interface ModuleResources {
  component: string;
  version: string;
  /** The texts as they are written to the output. */
  manifest: string;
  defaultCR?: string;
  images: readonly string[];
  /** What is known about images beyond their references. Each is listed, even if no object names it. */
  declared?: readonly Resource[];
}

export interface ClusterResources {
  /** From `clusterComponentName`. */
  name: string;
  version: string;
  modules: readonly { name: string; component: string; version: string }[];
  images: readonly string[];
  declared?: readonly Resource[];
}

export function moduleDescriptor(module: ModuleResources): ComponentDescriptor {
  const { component, version, manifest, defaultCR, images, declared = [] } = module;
  const yaml = (name: string, text: string): Resource =>
    blobResource({ name, version, type: 'yaml', mediaType: 'application/x-yaml' }, text);
  return newDescriptor({
    name: component,
    version,
    provider: PROVIDER,
    resources: [
      yaml(RAW_MANIFEST, manifest),
      ...(defaultCR === undefined ? [] : [yaml(DEFAULT_CR, defaultCR)]),
      ...imageResources(images, declared, [RAW_MANIFEST, DEFAULT_CR]),
    ],
  });
}

export function clusterDescriptor(cluster: ClusterResources): ComponentDescriptor {
  const { name, version, modules, images, declared = [] } = cluster;
  return newDescriptor({
    name,
    version,
    provider: PROVIDER,
    componentReferences: modules.map((module) => ({
      name: elementName(module.name.replaceAll('.', '_')),
      componentName: module.component,
      version: module.version,
    })),
    resources: imageResources(images, declared, []),
  });
}

/** OCM wants a letter first, and after each dot. No DNS name has an underscore, so distinct names stay distinct. */
export function clusterComponentName(cluster: string): string {
  const name = CLUSTER_PREFIX + cluster.replace(/(^|\.)(?=\d)/g, '$1n_');
  if (name.length <= MAX_COMPONENT_NAME) return name;
  return `${name.slice(0, MAX_COMPONENT_NAME - 18).replace(/[-._]+$/, '')}__${sha256(cluster).slice(0, 16)}`;
}
