import { localizationFor } from '../manifest/localize.js';
import { Memo } from '../memo/memo.js';
import { type Delivery, deliveryLookup } from '../model/delivery.js';
import type { Settings } from '../model/settings/settings.js';
import { ProblemError } from '../problem/problem.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { RenderPlan } from '../resolve/cluster-plan.js';
import { Bases } from './bases.js';
import { type ClusterContent, ClusterFiles } from './cluster-files.js';
import { conflictsAmong } from './conflicts.js';
import { BASE_FILE, baseFolder, type Files, moduleFolder } from './layout.js';
import { collisionLookup } from './name-collisions.js';
import { markerFiles, revisionFiles } from './revision-files.js';
import type { Revision } from './revision.js';

/** The clusters with the same delivery settings and mirrors. */
interface Group {
  files: ClusterFiles;
  contents: Memo<string, ClusterContent>;
}

/** Collects the files of the clusters that are added, with each base, revision and marker once. */
export class FleetFiles {
  readonly shared: Files = new Map();
  readonly perCluster: Files = new Map();
  /** The folders that the clusters refer to. Those of stored revisions have no files in `shared`. */
  readonly folders = new Set<string>();

  private readonly deliveryOf: ReturnType<typeof deliveryLookup>;
  private readonly collisionsOf: ReturnType<typeof collisionLookup>;
  private readonly bases = new Bases();
  private readonly written = new Memo<unknown, string>();
  private readonly groups = new Memo<Delivery, Memo<string, Group>>();

  constructor(
    private readonly settings: Settings,
    clusterNames: readonly string[],
    private readonly revisionOf: (module: ModuleExpectation) => Revision | undefined,
  ) {
    this.deliveryOf = deliveryLookup(settings);
    this.collisionsOf = collisionLookup(clusterNames);
  }

  /** Throws a `ProblemError`, and then adds nothing, where the cluster's modules do not fit together. */
  add(plan: RenderPlan): void {
    const { labels } = plan.cluster;
    const delivery = this.deliveryOf(labels);
    const localization = localizationFor(this.settings, labels);
    const { files, contents } = this.groups
      .get(delivery, () => new Memo())
      .get(JSON.stringify(localization), () => ({
        files: new ClusterFiles(delivery, localization),
        contents: new Memo(),
      }));
    const collisions = this.collisionsOf(plan, delivery.topology === 'hub');
    if (collisions.length > 0) throw new ProblemError(...collisions);

    const modules = plan.decisions.map(({ next }) => next);
    const content = contents.get(modules.map(moduleFolder).join(), () => {
      const revisions = modules.flatMap((module) => this.revisionOf(module) ?? []);
      const base = this.bases.get(delivery, localization, revisions);
      const problems = conflictsAmong(revisions, base);
      if (problems.length > 0) throw new ProblemError(...problems);

      this.addFolder(baseFolder(base.id), () => new Map([[BASE_FILE, base.text]]));
      for (const module of modules) this.addFolder(moduleFolder(module), () => this.moduleFiles(module));
      return files.contentOf(base.id, modules, revisions);
    });
    for (const [path, text] of files.of(plan, content)) this.perCluster.set(path, text);
  }

  private moduleFiles(module: ModuleExpectation): Files {
    const revision = this.revisionOf(module);
    return revision
      ? revisionFiles(revision, this.written)
      : markerFiles({ module: module.name, intent: module.intent === 'remove' ? 'remove' : 'release' });
  }

  private addFolder(folder: string, files: () => Files): void {
    if (this.folders.has(folder)) return;
    for (const [name, text] of files()) this.shared.set(`${folder}/${name}`, text);
    this.folders.add(folder);
  }
}
