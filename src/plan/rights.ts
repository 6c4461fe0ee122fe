import { groupKindOf } from '../manifest/inventory.js';
import { append } from '../memo/memo.js';
import { listAt, textAt } from '../record/fields.js';
import { describeObject, type KubeObject } from '../record/object.js';

const RBAC = 'rbac.authorization.k8s.io';
const ANY = '*';
const AGGREGATES = /aggregate-to-/;
const FAR_REACHING = /\*|\b(?:secrets|escalate|bind|impersonate|gets|exec|token)\b/;

/** Some rules, or a role that the module does not ship, as one holder has them. No namespace means everywhere. */
interface Grant {
  holder: string;
  namespace?: string;
  rules: unknown[];
  foreignRole?: string;
}

interface Right {
  verb: string;
  group: string;
  resource: string;
  name?: string;
}

/** What somebody may do afterwards, and could not before. A renamed role or a reordered rule adds nothing. */
export function newRights(before: readonly KubeObject[], after: readonly KubeObject[]): string[] {
  const oldGrants = grantsOf(before);
  const lines: string[] = [];
  const verbsByTarget = new Map<string, string[]>();
  for (const { holder, namespace, rules, foreignRole } of grantsOf(after)) {
    const held = oldGrants.filter((old) => old.holder === holder && (old.namespace ?? namespace) === namespace);
    const scope = namespace ? `in ${namespace}` : 'cluster-wide';
    if (foreignRole && !held.some((old) => old.foreignRole === foreignRole)) {
      lines.push(`${holder} gets ${foreignRole} ${scope}`);
    }
    const oldRules = held.flatMap((old) => old.rules);
    for (const right of rules.flatMap(rightsOf)) {
      if (oldRules.some((rule) => allows(rule, right))) continue;
      append(verbsByTarget, JSON.stringify([holder, scope, describeTarget(right)]), right.verb);
    }
  }
  const targetsByStart = new Map<string, string[]>();
  for (const [key, verbs] of verbsByTarget) {
    const [holder, scope, target] = JSON.parse(key) as [string, string, string];
    append(targetsByStart, `${holder} may ${[...new Set(verbs)].sort().join(', ')} ${scope}`, target);
  }
  for (const [start, targets] of targetsByStart) lines.push(`${start}: ${farReachingFirst(targets).join(', ')}`);
  return farReachingFirst(lines);
}

function farReachingFirst(texts: string[]): string[] {
  return texts.toSorted((a, b) => Number(FAR_REACHING.test(b)) - Number(FAR_REACHING.test(a)));
}

function grantsOf(objects: readonly KubeObject[]): Grant[] {
  const ofKind = (suffix: string): KubeObject[] =>
    objects
      .filter((object) => [`${RBAC}/${suffix}`, `${RBAC}/Cluster${suffix}`].includes(groupKindOf(object)))
      .map(({ metadata, ...object }) => ({
        ...object,
        metadata: { ...metadata, namespace: object.kind === suffix ? metadata.namespace : undefined },
      }));
  const roles = new Map(ofKind('Role').map((role) => [describeObject({ kind: role.kind, ...role.metadata }), role]));
  const bound = new Set<string>();

  const throughBindings = ofKind('RoleBinding').flatMap((binding) => {
    const { namespace } = binding.metadata;
    const roleName = describeReference(binding.roleRef, 'Role', namespace);
    const role = roles.get(roleName);
    bound.add(roleName);
    return listAt(binding, 'subjects').map((subject) => ({
      holder: describeReference(subject, 'ServiceAccount', namespace),
      namespace,
      rules: listAt(role, 'rules'),
      // An aggregated role's rules come from other roles in the cluster.
      foreignRole: !role || role.aggregationRule ? roleName : undefined,
    }));
  });
  const throughRoles = [...roles].flatMap(([name, role]) => {
    const aggregates = Object.keys(role.metadata.labels ?? {}).filter((label) => AGGREGATES.test(label));
    const holders = aggregates.map((label) => `role ${label.split(AGGREGATES)[1]}`);
    if (holders.length === 0 && !bound.has(name)) holders.push(name);
    return holders.map((holder) => ({
      holder: `Whoever has ${holder}`,
      namespace: role.metadata.namespace,
      rules: listAt(role, 'rules'),
    }));
  });
  return [...throughBindings, ...throughRoles];
}

function describeReference(reference: unknown, namespacedKind: string, fallback: string | undefined): string {
  const kind = textAt(reference, 'kind') ?? '';
  const namespace = kind === namespacedKind ? (textAt(reference, 'namespace') ?? fallback) : undefined;
  return describeObject({ kind, namespace, name: textAt(reference, 'name') ?? '' });
}

const textsAt = (rule: unknown, field: string): string[] => listAt(rule, field).map(String);

function rightsOf(rule: unknown): Right[] {
  const names = textsAt(rule, 'resourceNames');
  const targets = [
    ...textsAt(rule, 'apiGroups').flatMap((group) =>
      textsAt(rule, 'resources').flatMap((resource) =>
        (names.length > 0 ? names : [undefined]).map((name) => ({ group, resource, name })),
      ),
    ),
    ...textsAt(rule, 'nonResourceURLs').map((resource) => ({ group: 'URL', resource })),
  ];
  return targets.flatMap((target) => textsAt(rule, 'verbs').map((verb) => ({ ...target, verb })));
}

function allows(rule: unknown, { verb, group, resource, name }: Right): boolean {
  const has = (field: string, value: string): boolean =>
    textsAt(rule, field).some((item) => item === value || item === ANY);
  if (!has('verbs', verb)) return false;
  if (group === 'URL') return has('nonResourceURLs', resource);
  const names = textsAt(rule, 'resourceNames');
  const coversName = names.length === 0 || (name !== undefined && names.includes(name));
  return coversName && has('apiGroups', group) && has('resources', resource);
}

function describeTarget({ group, resource, name }: Right): string {
  if (group === 'URL') return `URL ${resource}`;
  return resource.replace(/^[^/]*/, (plural) => (group ? `${plural}.${group}` : plural)) + (name ? ` "${name}"` : '');
}
