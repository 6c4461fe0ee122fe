import { CONTROL_LABEL, GRANT_NAMESPACES_ANNOTATION, grantName, MODULE_ANNOTATION } from '../../record/control.js';
import { KYMA_NAMESPACE } from '../../record/names.js';
import { groupOf, type KubeObject } from '../../record/object.js';
import { isCustomGroup, isVolume, type ModuleRecord, namespacesOf } from '../../record/record.js';
import { boundToAgent, RBAC_GROUP, READ, role, type Rule, rule } from './rbac.js';

interface Right {
  namespace?: string;
  group: string;
  plural: string;
  verbs: string[];
  name?: string;
}

const CLUSTER_WIDE = '';

/** The agent's rights for one revision: a ClusterRole that the base aggregates, and a Role in each namespace. */
export function grantOf(record: ModuleRecord): KubeObject[] {
  const name = grantName(record.module, record.revision);
  // A Role in a namespace that a cluster lacks would fail the module's whole sync.
  const certain = new Set([KYMA_NAMESPACE, ...namespacesOf(record.objects)]);
  const byScope = new Map<string, Right[]>();
  for (const right of rightsOf(record, name)) {
    const scope = right.namespace && certain.has(right.namespace) ? right.namespace : CLUSTER_WIDE;
    const rights = byScope.get(scope) ?? [];
    rights.push(right);
    byScope.set(scope, rights);
  }
  const namespaces = [...byScope.keys()].filter((scope) => scope !== CLUSTER_WIDE).sort();
  const rulesIn = (scope: string): { rules: Rule[] } => ({ rules: toRules(byScope.get(scope) ?? []) });
  const labels = { [CONTROL_LABEL]: 'grant' };
  const annotations = { [MODULE_ANNOTATION]: record.module };
  return [
    role(
      { name, labels, annotations: { ...annotations, [GRANT_NAMESPACES_ANNOTATION]: namespaces.join(',') } },
      rulesIn(CLUSTER_WIDE),
    ),
    ...namespaces.flatMap((namespace) =>
      boundToAgent(role({ name, namespace, labels, annotations }, rulesIn(namespace))),
    ),
  ];
}

function rightsOf({ objects, moduleCRs, definedKinds, associatedKinds }: ModuleRecord, grant: string): Right[] {
  return [
    ...objects.map((object) => ({
      ...object,
      group: groupOf(object.apiVersion),
      verbs: isVolume(object) ? READ : [...READ, 'delete'],
    })),
    ...moduleCRs.flatMap(({ apiVersion, plural, namespace, name }) => {
      const kind = { group: groupOf(apiVersion), plural };
      return [
        // Never every Secret or ConfigMap, where a module has one of those for its CR.
        isCustomGroup(kind.group) ? { ...kind, verbs: READ } : { ...kind, namespace, name, verbs: READ },
        // RBAC cannot confine `create` to a name.
        { ...kind, namespace, verbs: ['create'] },
        { ...kind, namespace, name, verbs: ['patch', 'delete'] },
      ];
    }),
    ...[...definedKinds, ...associatedKinds].map(({ group, plural }) => ({ group, plural, verbs: ['list', 'watch'] })),
    ...namespacesOf([...objects, ...moduleCRs]).map((namespace) => ({
      namespace,
      group: '',
      plural: 'persistentvolumeclaims',
      verbs: ['list', 'watch'],
    })),
    ...['roles', 'rolebindings', 'clusterroles'].map((plural) => ({
      group: RBAC_GROUP,
      plural,
      name: grant,
      verbs: ['delete'],
    })),
  ];
}

function toRules(rights: readonly Right[]): Rule[] {
  const rules = new Map<string, Rule>();
  for (const { group, plural, verbs, name } of rights) {
    const key = [group, plural, name === undefined, ...verbs].join(' ');
    const merged = rules.get(key) ?? rule(group, plural, verbs, name === undefined ? undefined : []);
    if (name !== undefined) merged.resourceNames?.push(name);
    rules.set(key, merged);
  }
  return [...rules].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, merged]) => merged);
}
