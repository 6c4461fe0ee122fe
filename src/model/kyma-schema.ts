import { type Static, type TObject, Type } from '@sinclair/typebox';
import {
  Channel,
  closed,
  ComponentName,
  DnsLabel,
  DnsName,
  flag,
  FreeObject,
  LabelMap,
  LabelSelector,
  nullableList,
  oneOf,
  optional,
  orNull,
  text,
  Version,
} from '../schema/schema.js';

/** Accepted in files that kubectl dumped or older tools wrote, and then unused. */
const ignored = optional(Type.Unknown());
const anyText = optional(Type.String());

const Metadata = closed({
  name: Type.String({ minLength: 1, maxLength: 253 }),
  namespace: optional(DnsLabel),
  labels: optional(orNull(LabelMap)),
  annotations: optional(
    orNull(Type.Unsafe<Record<string, string>>({ type: 'object', additionalProperties: Type.String() })),
  ),
  creationTimestamp: ignored,
  deletionGracePeriodSeconds: ignored,
  deletionTimestamp: ignored,
  finalizers: ignored,
  generateName: ignored,
  generation: ignored,
  managedFields: ignored,
  ownerReferences: ignored,
  resourceVersion: ignored,
  selfLink: ignored,
  uid: ignored,
});

const envelope = { apiVersion: Type.String(), kind: Type.String(), metadata: Metadata, status: ignored };

const ModuleEntry = closed({
  name: DnsLabel,
  channel: optional(Channel),
  managed: optional(flag('With false, the module stays in the cluster and is no longer touched.')),
  customResourcePolicy: optional(oneOf(['CreateAndDelete', 'Ignore'], 'Whether the agent creates the default CR.')),
});

/** The spec in the cluster, which is also valid under lifecycle-manager's CRD. */
export const KymaSpec = closed({
  channel: Channel,
  modules: optional(Type.Array(ModuleEntry)),
  skipMaintenanceWindows: optional(flag('Upgrade at once, also where that needs downtime.')),
});
export type KymaSpec = Static<typeof KymaSpec>;

const SourceModuleEntry = closed({
  ...ModuleEntry.properties,
  customResourcePolicy: optional(oneOf(['CreateAndDelete', 'Create', 'Ignore'], 'Create means CreateAndDelete.')),
  version: optional(Type.String({ ...Version, description: 'Pins the module, whatever its channel gives.' })),
  allowDowngrade: optional(Type.String({ ...Version, description: 'The one version that it may go down to.' })),
  controller: ignored,
  remoteModuleTemplateRef: ignored,
});
export type SourceModuleEntry = Static<typeof SourceModuleEntry>;

export const KymaDocument = closed({
  ...envelope,
  spec: closed({
    ...KymaSpec.properties,
    channel: optional(Channel),
    modules: optional(nullableList(SourceModuleEntry)),
    sync: ignored,
  }),
});

const State = oneOf(['Processing', 'Deleting', 'Ready', 'Error', 'Warning', 'Unmanaged', '']);
const timestamp = Type.String({ format: 'date-time' });

const TrackedObject = closed({
  apiVersion: anyText,
  kind: anyText,
  metadata: optional(closed({ name: anyText, namespace: anyText, generation: optional(Type.Integer()) })),
});

export const KymaStatus = closed({
  state: optional(State),
  activeChannel: anyText,
  lastOperation: optional(closed({ operation: Type.String(), lastUpdateTime: optional(timestamp) })),
  conditions: optional(
    Type.Array(
      closed({
        type: Type.String(),
        status: oneOf(['True', 'False', 'Unknown']),
        reason: Type.String(),
        message: Type.String(),
        lastTransitionTime: timestamp,
        observedGeneration: optional(Type.Integer()),
      }),
    ),
  ),
  modules: optional(
    Type.Array(
      closed({
        name: Type.String(),
        state: State,
        version: anyText,
        channel: anyText,
        message: anyText,
        maintenance: optional(Type.Boolean()),
        fqdn: anyText,
        ocmComponentName: anyText,
        manifest: optional(TrackedObject),
        template: optional(TrackedObject),
        resource: optional(TrackedObject),
      }),
    ),
  ),
});
export type KymaStatus = Static<typeof KymaStatus>;

const Link = closed({ name: Type.String(), link: text('A path relative to this file, or a URL.') });
const kindFields = { group: anyText, version: anyText, kind: Type.String({ minLength: 1 }) };

// Go tools write a string that is not set as an empty one.
function orEmpty(schema: typeof Version): typeof Version {
  return { ...schema, minLength: 0, pattern: `^$|${String(schema.pattern)}` };
}

export const TemplateDocument = closed({
  ...envelope,
  spec: closed({
    moduleName: optional(orEmpty(DnsLabel)),
    version: optional(orEmpty(Version)),
    channel: optional(orEmpty(Channel)),
    mandatory: optional(flag('Install in every cluster. A ModuleReleaseMeta overrules this.')),
    requiresDowntime: optional(flag('Upgrades to this version wait for a maintenance window.')),
    data: optional(orNull(FreeObject)),
    descriptor: optional(orNull(FreeObject)),
    resources: optional(nullableList(Link)),
    associatedResources: optional(nullableList(closed(kindFields))),
    customStateCheck: optional(
      orNull(Type.Array(closed({ jsonPath: Type.String(), value: Type.String(), mappedState: State }))),
    ),
    manager: optional(closed({ ...kindFields, name: Type.String(), namespace: anyText })),
    info: optional(closed({ repository: anyText, documentation: anyText, icons: optional(Type.Array(Link)) })),
    target: ignored,
  }),
});

export const ReleaseMetaDocument = closed({
  ...envelope,
  spec: closed({
    moduleName: DnsLabel,
    ocmComponentName: optional(ComponentName),
    channels: optional(Type.Array(closed({ channel: Channel, version: Version }))),
    mandatory: optional(closed({ version: Version })),
    kymaSelector: optional(LabelSelector),
    beta: ignored,
    internal: ignored,
  }),
});

/** What a template's `spec.data` must have. */
export const DefaultCR = Type.Object({
  apiVersion: Type.String({ minLength: 1 }),
  kind: Type.String({ minLength: 1 }),
  metadata: optional(orNull(Type.Object({ name: optional(DnsName), namespace: optional(DnsLabel) }))),
});

export const DOCUMENT_SCHEMAS = {
  Kyma: KymaDocument,
  ModuleTemplate: TemplateDocument,
  ModuleReleaseMeta: ReleaseMetaDocument,
} satisfies Record<string, TObject>;
