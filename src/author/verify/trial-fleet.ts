import { compileFleet } from '../../fleet/compile.js';
import { decideSource } from '../../fleet/decide.js';
import { findingsOf } from '../../fleet/findings.js';
import { updateOutput } from '../../fleet/output-store.js';
import { catalogModule } from '../../model/catalog.js';
import { readCluster } from '../../model/cluster.js';
import type { Source } from '../../model/source.js';
import { changesTo } from '../../output/changes.js';
import { requireRendered } from '../../output/read-revision.js';
import { ProblemError } from '../../problem/problem.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { KYMA_API_VERSION } from '../../record/names.js';
import type { KubeObject } from '../../record/object.js';
import { APPLIED_FILES, BASE_FILE, baseFolder, MARKER_FILE, moduleFolder, statePath } from '../../render/layout.js';
import type { Revision } from '../../render/revision.js';
import { isRendered } from '../../resolve/cluster-plan.js';
import { folderTree } from '../../source/folder-tree.js';
import { withTempFolder } from '../../tool/temp-folder.js';
import type { Release } from './release.js';

export const TRIAL_CLUSTER = 'module-verify';

/** One rendered state of the trial's cluster: what an engine would apply. */
export interface Step {
  expected: ModuleExpectation;
  /** Unset for the removal. */
  revision?: Revision;
  base: KubeObject[];
  kyma: KubeObject[];
  module: KubeObject[];
}

/** Renders one cluster with one module, each step on top of the one before. */
export class TrialFleet {
  constructor(private readonly out: string) {}

  static use<T>(action: (fleet: TrialFleet) => Promise<T>): Promise<T> {
    return withTempFolder((folder) => action(new TrialFleet(`${folder}/out`)));
  }

  /** Throws a `ProblemError` for an error, and for a hold. */
  async render(release: Release, intent: 'install' | 'remove' = 'install'): Promise<Step> {
    const { fleet } = await updateOutput({ out: this.out }, async (previous) => {
      const fleet = compileFleet(await decideSource(trialSource(release, intent), undefined, previous, {}));
      const { errors, warnings } = findingsOf(fleet);
      const problems = [...errors, ...warnings.filter(({ code }) => code.startsWith('held-'))].map((problem) => ({
        ...problem,
        message: problem.message.replace(` (cluster ${TRIAL_CLUSTER})`, ''),
      }));
      if (problems.length > 0) throw new ProblemError(...problems);
      return { fleet, changes: changesTo(fleet.wanted, previous), commitMessage: () => Promise.resolve('') };
    });
    const expected = fleet.plans.find(isRendered)?.decisions[0]?.next;
    if (!expected) throw new Error('The trial rendered no module');
    const tree = folderTree(this.out);
    const [base] = tree.list('base');
    const files = intent === 'install' ? APPLIED_FILES : [MARKER_FILE];
    return {
      expected,
      revision: fleet.revisions.of(expected),
      base: requireRendered(tree, `${baseFolder(base?.name ?? '')}/${BASE_FILE}`),
      kyma: requireRendered(tree, statePath(TRIAL_CLUSTER)),
      module: files.flatMap((file) => requireRendered(tree, `${moduleFolder(expected)}/${file}`)),
    };
  }
}

/** The module alone, with no gate in its way and none of the settings that configure it. */
function trialSource({ source, template }: Release, intent: 'install' | 'remove'): Source {
  const { module, origin } = template;
  const { output, agent, kinds, allowSecrets, accept, exemptions, ocmRepository, trust, helm } = source.settings;
  const open = {
    ...template,
    channel: undefined,
    mandatory: false,
    beta: false,
    internal: false,
    requiresDowntime: false,
  };
  const kyma = {
    apiVersion: KYMA_API_VERSION,
    kind: 'Kyma',
    metadata: { name: TRIAL_CLUSTER },
    spec: { modules: intent === 'install' ? [{ name: module }] : [] },
  };
  return {
    ...source,
    settings: {
      ...{ output, kinds, allowSecrets, exemptions, ocmRepository, trust, helm },
      // A risk that is accepted for some clusters is worth the trial.
      accept: accept?.map(({ selector, ...entry }) => entry),
      agent: { image: agent.image },
      removals: intent === 'remove' ? [{ module, deleteVolumes: true }] : [],
      origin: source.settings.origin,
    },
    catalog: new Map([[module, catalogModule(module, [open], [], [])]]),
    clusters: new Map([[TRIAL_CLUSTER, readCluster({ value: kyma, origin })]]),
    invalidClusters: new Map(),
    unreadable: [],
    ownDocuments: [],
  };
}
