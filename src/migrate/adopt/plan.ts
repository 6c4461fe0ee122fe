// The dry run: all that the adoption of one module would do, and all that speaks against it.
import pLimit from 'p-limit';
import type { KubeClient } from '../../kube/client.js';
import { isNamespace } from '../../manifest/kinds.js';
import { type Problem, problemsOf } from '../../problem/problem.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { describeObject, type KubeObject } from '../../record/object.js';
import { describeOverlap, findOverlaps } from '../../record/overlap.js';
import { type Ownership, ownershipsOf } from './fields.js';
import { describeRelease, findRelease, type HelmRelease, releaseOf } from './helm-release.js';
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
    const message = `lifecycle-manager still applies ${nameOf(held)}. If ${module.name} is mandatory, label the control plane's Kyma skip-reconciliation, and annotate the module's Manifest with operator.kyma-project.io/is-unmanaged=true.`;
    plan.errors.push({ code: 'overlap', message });
  }
  if (own.length === 0 && plan.errors.length === 0) {
    const message = `Context "${client.context}" has no object of ${module.name}. Check the context. A module that is not installed needs no adoption.`;
    return { ...plan, errors: [{ code: 'not-installed', message }] };
  }
  judgeChanges(plan, context);
  plan.warnings.push(...sharedFieldWarnings(own, managers));
  await planReleases(plan, client, own, objects);
  const { kept, warnings, errors } = await checkModuleCR(client, target.out, module);
  return { ...plan, keptCR: kept, warnings: [...plan.warnings, ...warnings], errors: [...plan.errors, ...errors] };
}

function refusal(object: KubeObject, error: unknown): Problem {
  const [problem] = problemsOf(error);
  if (problem?.code !== 'cluster-refused') throw error;
  return { ...problem, message: `The cluster refuses the dry run of ${nameOf(object)}: ${problem.message}` };
}

function judgeChanges({ module, takeovers, warnings, errors }: ModulePlan, acceptance: Acceptance): void {
  const lines = (restarts: boolean): string[] =>
    takeovers.flatMap(({ wanted, found, changes }) => {
      const texts = changes.filter((change) => change.restarts === restarts).map(({ text }) => text);
      if (!found && !restarts) texts.push('it is missing, and the engine would create it');
      return texts.map((text) => `${nameOf(wanted)}: ${text}`);
    });
  const judge = (
    code: string,
    what: string,
    found: string[],
    isAccepted: boolean | undefined,
    remedy: string,
  ): void => {
    if (found.length === 0) return;
    const message = `Adopting ${module.name} ${module.version} would ${what}:${listed(found)}`;
    if (isAccepted) warnings.push({ code, message });
    else errors.push({ code, message: `${message}\n${remedy}` });
  };
  const match = 'Make the source match the cluster, with a pin, a mirror or a patch';
  judge(
    'pods-restart',
    'change a pod template',
    lines(true),
    acceptance.acceptRestart,
    `${match}, or pass --accept-restart.`,
  );
  judge(
    'objects-change',
    'change its objects',
    lines(false),
    acceptance.acceptChanges,
    `${match}, or pass --accept-changes.`,
  );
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

async function planReleases(
  plan: ModulePlan,
  client: KubeClient,
  live: KubeObject[],
  wanted: KubeObject[],
): Promise<void> {
  const names = new Map(live.flatMap((object) => releaseOf(object) ?? []).map((name) => [describeRelease(name), name]));
  for (const [title, name] of names) {
    const release = await findRelease(client, name);
    if (!release) continue;
    plan.releases.push(release);
    const left = release.objects.filter(
      ({ kind, metadata }) => !wanted.some((object) => object.kind === kind && object.metadata.name === metadata.name),
    );
    if (left.length === 0) continue;
    const message = `${title} has objects that ${plan.module.name} lacks. They stay, and nothing will update them:${listed(left.map(nameOf))}`;
    plan.warnings.push({ code: 'left-by-helm', message });
  }
}

function nameOf({ kind, metadata }: KubeObject): string {
  return describeObject({ ...metadata, kind });
}

function listed(lines: string[]): string {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `\n  ${line}`).join('');
}
