// The dry run: all that the adoption of one module would do, and all that speaks against it.
import pLimit from 'p-limit';
import type { KubeClient } from '../../kube/client.js';
import { definedKinds } from '../../manifest/kinds.js';
import { type Problem, problemsOf } from '../../problem/problem.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { describeObject, isNamespace, type KubeObject } from '../../record/object.js';
import { describeOverlap, findOverlaps } from '../../record/overlap.js';
import { type Ownership, ownershipsOf } from './fields.js';
import { describeRelease, findReleases, type FoundRelease, type HelmRelease } from './helm-release.js';
import { installersOf, isHeldByLifecycleManager } from './installers.js';
import { checkModuleCR } from './module-cr.js';
import { type Managers, rehearse, type Takeover } from './takeover.js';
import type { Target } from './target.js';

const PARALLEL_REQUESTS = 8;
const MOST_LISTED = 10;

export interface Acceptance {
  /** Go on although pods would restart. */
  acceptRestart?: boolean;
  /** Go on although other fields would change, or objects are missing. */
  acceptChanges?: boolean;
}

export interface PlanContext extends Acceptance {
  client: KubeClient;
  target: Target;
  managers: Managers;
  foreignKymas: KubeObject[];
}

export interface ModulePlan {
  module: ModuleExpectation;
  takeovers: Takeover[];
  releases: HelmRelease[];
  keptCR?: string;
  warnings: Problem[];
  errors: Problem[];
}

export async function planModule(module: ModuleExpectation, context: PlanContext): Promise<ModulePlan> {
  const { client, target, managers, foreignKymas } = context;
  const plan: ModulePlan = { module, takeovers: [], releases: [], warnings: [], errors: [] };
  const limit = pLimit(PARALLEL_REQUESTS);
  const objects = target.fleet.manifests(target.cluster, module.name);
  const outcomes = await Promise.all(
    objects.map((object) => limit(() => rehearse(client, object, managers).catch((error) => refusal(object, error)))),
  );
  for (const outcome of outcomes) {
    if ('wanted' in outcome) plan.takeovers.push(outcome);
    else plan.errors.push(outcome);
  }

  const own = plan.takeovers.flatMap(({ wanted, found }) => (found && !isNamespace(wanted) ? [found.live] : []));
  const overlaps = findOverlaps([module.name], foreignKymas);
  plan.errors.push(...overlaps.map((overlap) => ({ code: 'overlap', message: describeOverlap(overlap) })));
  // Where lifecycle-manager runs, it keeps a Kyma CR in the cluster. That lists no mandatory module.
  const held = overlaps.length === 0 && foreignKymas.length > 0 && own.find(isHeldByLifecycleManager);
  if (held) {
    const message = `lifecycle-manager still applies ${nameOf(held)}. If you have just unmanaged ${module.name}, wait. If it is mandatory, label the control plane's Kyma skip-reconciliation, and annotate the module's Manifest with operator.kyma-project.io/is-unmanaged=true.`;
    plan.errors.push({ code: 'overlap', message });
  }
  if (own.length === 0 && plan.errors.length === 0) {
    const message = `Context "${client.context}" has no object of ${module.name}. Check the context. A module that is not installed needs no adoption.`;
    return { ...plan, errors: [{ code: 'not-installed', message }] };
  }
  const releases = await findReleases(client, own);
  judgeChanges(
    plan,
    releases.flatMap((release) => orphansOf(release, objects)),
    context,
  );
  plan.warnings.push(...sharedFieldWarnings(own, managers));
  const { kept, warnings, errors } = await checkModuleCR(client, target.out, module);
  return {
    ...plan,
    releases,
    keptCR: kept,
    warnings: [...plan.warnings, ...warnings],
    errors: [...plan.errors, ...errors],
  };
}

function refusal(object: KubeObject, error: unknown): Problem {
  const [problem] = problemsOf(error);
  if (problem?.code !== 'cluster-refused') throw error;
  return { ...problem, message: `The cluster refuses the dry run of ${nameOf(object)}: ${problem.message}` };
}

function judgeChanges(plan: ModulePlan, orphans: string[], { acceptRestart, acceptChanges }: Acceptance): void {
  const { module, takeovers, warnings, errors } = plan;
  const lines = (restarts: boolean): string[] =>
    takeovers.flatMap(({ wanted, found, changes }) => {
      const texts = changes.filter((change) => change.restarts === restarts).map(({ text }) => text);
      if (!found && !restarts) texts.push('it is missing, and the engine would create it');
      return texts.map((text) => `${nameOf(wanted)}: ${text}`);
    });
  const findings = [
    ['pods-restart', 'change a pod template', lines(true), acceptRestart, '--accept-restart'],
    ['objects-change', 'change its objects', [...lines(false), ...orphans], acceptChanges, '--accept-changes'],
  ] as const;
  for (const [code, what, found, isAccepted, flag] of findings) {
    if (found.length === 0) continue;
    const message = `Adopting ${module.name} ${module.version} would ${what}:${listed(found)}`;
    const remedy = `Make the source match the cluster, with a pin, a mirror or a patch, or pass ${flag}.`;
    if (isAccepted) warnings.push({ code, message });
    else errors.push({ code, message: `${message}\n${remedy}` });
  }
}

/** Controllers and admins update objects. One that applies them is most likely an installer that we do not know. */
function sharedFieldWarnings(live: KubeObject[], { engine, others }: Managers): Problem[] {
  const appliers = live.flatMap((object) => {
    const known = installersOf(object, [engine, ...others]);
    const ownsContent = (ownership: Ownership): boolean => ownership.operation === 'Apply' && !ownership.subresource;
    return ownershipsOf(object).filter((ownership) => ownsContent(ownership) && !known.includes(ownership));
  });
  return [...new Set(appliers.map(({ manager }) => manager))].map((manager) => ({
    code: 'shared-fields',
    message: `The field manager ${JSON.stringify(manager)} keeps its fields, so no upgrade drops them. If it is an old installer, stop it, and name it with --manager.`,
  }));
}

/** What the module lacks of a release. Objects of the module's own kinds are the admin's anyway. */
function orphansOf(release: FoundRelease, wanted: KubeObject[]): string[] {
  const ownKinds = new Set(definedKinds(wanted).map(({ kind }) => kind));
  const names = new Set(wanted.map(({ kind, metadata }) => `${kind} ${metadata.name}`));
  return release.objects
    .filter(({ kind, metadata }) => !ownKinds.has(kind) && !names.has(`${kind} ${metadata.name}`))
    .map((object) => `${nameOf(object)}: only the ${describeRelease(release)} has it, so nothing would update it`);
}

function nameOf({ kind, metadata }: KubeObject): string {
  return describeObject({ ...metadata, kind });
}

function listed(lines: readonly string[]): string {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `\n  ${line}`).join('');
}
