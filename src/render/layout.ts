import type { ModuleExpectation } from '../record/expectation.js';

/** A cluster's files are made when asked for: quick to make, they would take most of a large render's memory. */
export type FileContent = string | (() => string);

/** Output files by path. */
export type Files = Map<string, FileContent>;

export function textOf(content: FileContent): string {
  return typeof content === 'string' ? content : content();
}

export const LOCK_FILE = 'render.lock';
export const BASE_FILE = 'base.yaml';
export const STATE_FILE = 'kyma.yaml';
export const SYNC_FILE = 'sync.yaml';
export const DESCRIPTOR_FILE = 'component-descriptor.yaml';
export const MARKER_FILE = 'intent.yaml';
export const KUSTOMIZATION_FILE = 'kustomization.yaml';
export const MANIFEST_FILE = 'manifest.yaml';
export const CONTROL_FILE = 'control.yaml';
export const NAMESPACES_FILE = 'namespaces.yaml';
export const DEFAULT_CR_FILE = 'default-cr.yaml';

/** The files in a revision's folder that the engine applies. */
export const APPLIED_FILES = [MANIFEST_FILE, CONTROL_FILE];

/** Every name that a file in a folder under `base/` or `modules/` can have. */
export const SHARED_FILES = [
  BASE_FILE,
  MARKER_FILE,
  KUSTOMIZATION_FILE,
  ...APPLIED_FILES,
  NAMESPACES_FILE,
  DEFAULT_CR_FILE,
  DESCRIPTOR_FILE,
];

export const baseFolder = (id: string): string => `base/${id}`;
export const revisionFolder = (module: string, revision: string): string => `modules/${module}/${revision}`;
export const stateFolder = (cluster: string): string => `clusters/${cluster}/state`;
export const syncFolder = (cluster: string): string => `clusters/${cluster}/sync`;
export const hubFolder = (engine: string, hub: string): string => `hubs/${engine}-${hub}`;

export const statePath = (cluster: string): string => `${stateFolder(cluster)}/${STATE_FILE}`;
export const syncPath = (cluster: string): string => `${syncFolder(cluster)}/${SYNC_FILE}`;
export const descriptorPath = (cluster: string): string => `clusters/${cluster}/ocm/${DESCRIPTOR_FILE}`;
export const hubEntryPath = (folder: string, cluster: string): string => `${folder}/${cluster}.yaml`;

/** The cluster in whose folder a path lies. */
export const clusterAt = (path: string): string | undefined => /^clusters\/([^/]+)\//.exec(path)?.[1];

/** What a module's sync object points at: its revision, or else a marker. */
export function moduleFolder({ name, intent, revision }: ModuleExpectation): string {
  return revisionFolder(name, revision ?? `_${intent}`);
}
