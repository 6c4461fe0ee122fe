import { fail, type Position } from '../problem/problem.js';
import { canonicalJson } from '../record/digest.js';
import { AGENT_NAMESPACE, KYMA_GROUP, KYMA_NAMESPACE } from '../record/names.js';
import { isRecord, type KubeObject, type Labels } from '../record/object.js';

const namespace = (name: string, labels: Labels): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels },
});

/** `kyma-system` has the labels that lifecycle-manager gives it, which modules count on. */
const OWN_NAMESPACES = [
  namespace(AGENT_NAMESPACE, { 'pod-security.kubernetes.io/enforce': 'restricted' }),
  namespace(KYMA_NAMESPACE, {
    [`${KYMA_GROUP}/managed-by`]: 'kyma',
    'istio-injection': 'enabled',
    'namespaces.warden.kyma-project.io/validate': 'enabled',
  }),
];

export interface ShippedNamespace {
  object: KubeObject;
  module: string;
  position?: () => Position;
}

// Kubebuilder puts these on every operator's Namespace, with values that differ and that nothing acts on.
const DESCRIPTIVE_KEY = /^(?:app\.kubernetes\.io\/|helm\.sh\/chart$|control-plane$|app$|kyma-project\.io\/module$)/;

/**
 * One object for each name: appliers that share a Namespace would erase each other's labels.
 * Modules that disagree on a field, such as a Pod Security level, are an error. Our own labels yield to theirs.
 */
export function mergeNamespaces(shipped: readonly ShippedNamespace[]): KubeObject[] {
  const merged = new Map<string, KubeObject>();
  for (const { object, module, position } of shipped) {
    const { name } = object.metadata;
    const choose = (key: string, first: unknown): unknown => {
      if (DESCRIPTIVE_KEY.test(key)) return first;
      const modules = new Set(
        shipped.filter((other) => other.object.metadata.name === name).map((other) => other.module),
      );
      const message = `The modules ${[...modules].join(' and ')} give Namespace ${name} different values for "${key}". Patch ${module} to agree.`;
      return fail('module-conflict', message, position?.());
    };
    merged.set(name, merge(merged.get(name) ?? {}, object, choose) as KubeObject);
  }
  for (const own of OWN_NAMESPACES) {
    merged.set(own.metadata.name, merge(merged.get(own.metadata.name) ?? {}, own, (_, theirs) => theirs) as KubeObject);
  }
  return [...merged].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object);
}

type Fields = Record<string, unknown>;

function merge(first: Fields, second: Fields, choose: (key: string, first: unknown) => unknown): Fields {
  const fields = new Map(Object.entries(first));
  for (const [key, value] of Object.entries(second)) {
    const old = fields.get(key);
    if (isRecord(old) && isRecord(value)) fields.set(key, merge(old, value, choose));
    else if (old === undefined || old === null) fields.set(key, value);
    else if (value !== null && canonicalJson(old) !== canonicalJson(value)) fields.set(key, choose(key, old));
  }
  return Object.fromEntries(fields);
}
