import type { LiveObject } from '../../kube/client.js';
import {
  type AppliedIntent,
  CONTROL_LABEL,
  FREEZE_NAME,
  GRANT_NAMESPACES_ANNOTATION,
  MEMORY_NAME,
  MODULE_ANNOTATION,
  RECORD_KEY,
} from '../../record/control.js';
import { AGENT_NAMESPACE, KYMA_API_VERSION, KYMA_NAMESPACE } from '../../record/names.js';
import { claimedModules } from '../../record/overlap.js';
import { type ModuleRecord, type ObjectAddress, RECORD_FORMAT } from '../../record/record.js';
import type { Reader, View } from './reader.js';

export const KYMAS = { apiVersion: KYMA_API_VERSION, kind: 'Kyma', plural: 'kymas', namespace: KYMA_NAMESPACE };
export const CONFIG_MAPS = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespace: AGENT_NAMESPACE };
export const RBAC_API = 'rbac.authorization.k8s.io/v1';
const GRANTS = { apiVersion: RBAC_API, kind: 'ClusterRole', plural: 'clusterroles' };

/** A ConfigMap in the agent's namespace. */
export interface ControlMap {
  name: string;
  uid: string;
  /** Its resource version, which tells which of two was written later. */
  written: number;
  control?: string;
  module: string;
  data: Record<string, string>;
  record?: ModuleRecord;
}

export interface StoredRecord extends ControlMap {
  record: ModuleRecord;
}

export interface StoredIntent extends AppliedIntent {
  written: number;
}

export interface Grant extends ObjectAddress {
  uid: string;
  module: string;
  namespaces: string[];
}

/** All that the engine has delivered to the agent, and all that the agent has noted. */
export interface ControlState {
  maps: ControlMap[];
  intents: Map<string, StoredIntent>;
  /** Oldest first. */
  records: StoredRecord[];
  /** Damaged, or of a later format. Any of them might list an object that another module drops. */
  unreadableRecords: ControlMap[];
  grants: Grant[];
  memory: Record<string, string>;
  frozen: Record<string, string>;
}

const MAP_VIEW: View<ControlMap> = {
  name: 'control',
  project: ({ metadata, data = {} }) => {
    const control = metadata.labels?.[CONTROL_LABEL];
    const { [RECORD_KEY]: recordText, ...rest } = data as Record<string, string>;
    return {
      name: metadata.name,
      uid: metadata.uid,
      written: Number(metadata.resourceVersion),
      control,
      module: metadata.annotations?.[MODULE_ANNOTATION] ?? '',
      data: control === 'intent' || [MEMORY_NAME, FREEZE_NAME].includes(metadata.name) ? rest : {},
      record: control === 'record' ? parseRecord(recordText) : undefined,
    };
  },
  // The others are the agent's own notes.
  significant: ({ control, written }) => control && written,
};

const GRANT_VIEW: View<Grant> = {
  name: 'grant',
  metadataOnly: true,
  project: ({ metadata: { name, uid, annotations } }) => ({
    ...GRANTS,
    name,
    uid,
    module: annotations?.[MODULE_ANNOTATION] ?? '',
    namespaces: annotations?.[GRANT_NAMESPACES_ANNOTATION]?.split(',').filter(Boolean) ?? [],
  }),
};

export async function readControlState(reader: Reader): Promise<ControlState> {
  const [maps, grants] = await Promise.all([
    reader.list(CONFIG_MAPS, MAP_VIEW),
    reader.list({ ...GRANTS, labelSelector: `${CONTROL_LABEL}=grant` }, GRANT_VIEW),
  ]);
  const dataOf = (wanted: string): Record<string, string> => maps.find(({ name }) => name === wanted)?.data ?? {};
  return {
    maps,
    intents: new Map(
      maps
        .filter(({ control }) => control === 'intent')
        .map(({ module, data, written }) => [module, { ...(data as unknown as AppliedIntent), written }]),
    ),
    records: maps.filter((map): map is StoredRecord => map.record !== undefined).sort((a, b) => a.written - b.written),
    unreadableRecords: maps.filter(({ control, record }) => control === 'record' && !record),
    grants,
    memory: dataOf(MEMORY_NAME),
    frozen: dataOf(FREEZE_NAME),
  };
}

export interface Kymas {
  own?: LiveObject;
  others: LiveObject[];
}

export async function readKymas(reader: Reader, name: string): Promise<Kymas> {
  const all = await reader.list<LiveObject>(KYMAS, {
    name: 'kyma',
    project: (kyma) => ({ ...kyma, metadata: { ...kyma.metadata, managedFields: undefined } }),
    significant: (kyma) => {
      const { uid, generation, annotations, labels } = kyma.metadata;
      return kyma.metadata.name === name ? [uid, generation, annotations, labels] : claimedModules(kyma);
    },
  });
  return {
    own: all.find(({ metadata }) => metadata.name === name),
    others: all.filter(({ metadata }) => metadata.name !== name),
  };
}

function parseRecord(text = ''): ModuleRecord | undefined {
  try {
    const record = JSON.parse(text) as ModuleRecord;
    const { objects, definedKinds, associatedKinds, moduleCRs, claimPrefixes } = record;
    const complete = [objects, definedKinds, associatedKinds, moduleCRs, claimPrefixes].every(Array.isArray);
    return record.format === RECORD_FORMAT && complete ? record : undefined;
  } catch {
    return undefined;
  }
}
