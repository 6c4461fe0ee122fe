import { KubeClient } from '../../kube/client.js';
import { fail, type Problem } from '../../problem/problem.js';
import type { Progress } from '../../problem/progress.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { describeRelease, retireRelease } from './helm-release.js';
import { type Acceptance, type ModulePlan, planModule } from './plan.js';
import { takeOver } from './takeover.js';
import { Target } from './target.js';

export interface ClusterAccess {
  cluster: string;
  /** There is no default: the current context may be any cluster's. */
  context: string;
  kubeconfig?: string;
  /** The folder of rendered output. Default: `out`. */
  out?: string;
  dryRun?: boolean;
  progress?: Progress;
}

export interface AdoptOptions extends ClusterAccess, Acceptance {
  /** Default: all that git manages in the cluster. */
  modules?: string[];
  /** Further field managers to release. */
  managers?: string[];
}

export interface AdoptedModule {
  module: string;
  version?: string;
  /** How many objects change hands. None, if it was adopted before. */
  objects: number;
  /** The field managers and Helm releases that let go. */
  from: string[];
  keptCR?: string;
}

export interface AdoptResult {
  modules: AdoptedModule[];
  warnings: Problem[];
  /** With any of these, nothing was written. */
  errors: Problem[];
}

/** Gives modules that another installer put in a cluster to the engine, as they are rendered. Safe to repeat. */
export async function adopt(options: AdoptOptions): Promise<AdoptResult> {
  const { cluster, out = 'out', progress } = options;
  const target = new Target(cluster, out);
  const modules = modulesToAdopt(target, options.modules ?? []);
  const managers = { engine: target.engine, others: options.managers ?? [] };
  if (managers.others.includes(target.engine))
    fail('own-manager', `${target.engine} is the engine. Name another manager.`);
  const client = connect(options);
  try {
    const foreignKymas = await target.foreignKymas(client);
    const plans: ModulePlan[] = [];
    for (const module of modules) {
      progress?.('Modules tried in a dry run', plans.length, modules.length);
      plans.push(await planModule(module, { ...options, client, target, managers, foreignKymas }));
    }
    const errors = plans.flatMap((plan) => plan.errors);
    if (foreignKymas.some(({ metadata }) => metadata.name === target.kymaName)) {
      const message = `The engine would overwrite the Kyma CR "${target.kymaName}", which another installer reads. Set kyma.name to another name in the settings, and render.`;
      errors.push({ code: 'shared-kyma', message });
    }
    for (const { module, takeovers, releases } of errors.length > 0 || options.dryRun ? [] : plans) {
      // First, since only the marks that the takeover removes lead to the release.
      for (const release of releases) await retireRelease(client, release, module.name);
      for (const [index, takeover] of takeovers.entries()) {
        progress?.(`Objects of ${module.name} adopted`, index, takeovers.length);
        if (!takeover.isDone) await takeOver(client, takeover, managers);
      }
    }
    return { modules: plans.map(summaryOf), warnings: plans.flatMap((plan) => plan.warnings), errors };
  } finally {
    client.close();
  }
}

export function connect({ context, kubeconfig }: ClusterAccess): KubeClient {
  if (!context) fail('no-context', 'Name the kubeconfig context of the cluster. The current one is never assumed.');
  return new KubeClient({ context, kubeconfig });
}

function modulesToAdopt(target: Target, names: string[]): ModuleExpectation[] {
  const isManaged = ({ intent }: ModuleExpectation): boolean => intent === 'install';
  const modules =
    names.length > 0 ? [...new Set(names)].map((name) => target.module(name)) : target.modules.filter(isManaged);
  const unmanaged = modules.find((module) => !isManaged(module))?.name;
  if (modules.length > 0 && !unmanaged) return modules;
  const enable = `kyma-gitops module enable ${unmanaged ?? 'MODULE'} --cluster ${target.cluster}`;
  return fail(
    'not-managed',
    `Git manages ${unmanaged ? `no ${unmanaged}` : 'no module'} in ${target.cluster}. Run \`${enable}\`, and render.`,
  );
}

function summaryOf({ module, takeovers, releases, keptCR }: ModulePlan): AdoptedModule {
  return {
    module: module.name,
    version: module.version,
    objects: takeovers.filter(({ found, isDone }) => found && !isDone).length,
    from: [...new Set(takeovers.flatMap(({ from }) => from)), ...releases.map(describeRelease)],
    keptCR,
  };
}
