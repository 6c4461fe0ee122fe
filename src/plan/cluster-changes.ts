import type { CompiledFleet } from '../fleet/compile.js';
import { append, Memo } from '../memo/memo.js';
import { readOwnFile } from '../output/changes.js';
import type { KubeObject } from '../record/object.js';
import { BASE_FILE, baseFolder, statePath, syncPath, textOf } from '../render/layout.js';
import { type ClusterPlan, isRendered } from '../resolve/cluster-plan.js';
import { readYaml } from '../yaml/read.js';
import { diffObjects } from './object-diff.js';
import type { ClusterChange } from './report.js';

type Texts = [before: string, after: string];

// Only what is not told elsewhere may differ: not the modules' sync objects, the base's folder or the expectation.
const MODULE_FOLDER = /\bmodules\/[^/\s]+\/[^/\s]+$/m;
const BASE_FOLDER = /\bbase\/([0-9a-f]{12})$/m;
const EXPECTATION_LINES = /^ {6}(?:\{"|\]\}).*\n/gm;

/** What changes around the modules. `explained` has the clusters whose Kyma CR changes with a module. */
export function clusterChanges(fleet: CompiledFleet, explained: ReadonlySet<string>): ClusterChange[] {
  const { previous, wanted, plans } = fleet;
  const clusters = new Map<string, string[]>();
  const firsts = new Map<string, { change: ClusterChange['change']; texts?: Texts }>();
  const add = ({ name }: ClusterPlan, change: ClusterChange['change'], texts?: Texts, variant = ''): void => {
    append(clusters, change + variant, name);
    if (!firsts.has(change + variant)) firsts.set(change + variant, { change, texts });
  };
  const textsAt = (oldPath: string, newPath = oldPath): Texts => [
    readOwnFile(previous.tree, oldPath) ?? '',
    textOf(wanted.files.get(newPath) ?? ''),
  ];
  const bases = new Memo<string, { texts: Texts; isInNamespaces: boolean }>();

  for (const plan of plans) {
    const { name, memory } = plan;
    if (memory && memory.expectation.paused !== plan.paused) add(plan, plan.paused ? 'paused' : 'resumed');
    if (!isRendered(plan)) continue;
    if (memory?.name !== name) {
      add(plan, memory ? 'renamed' : 'new');
      continue;
    }
    const sync = textsAt(syncPath(name));
    const [oldBase, newBase = oldBase] = [memory.expectation.base, BASE_FOLDER.exec(sync[1])?.[1]];
    if (oldBase !== newBase) {
      const key = `${oldBase} ${newBase}`;
      const { texts, isInNamespaces } = bases.get(key, () => {
        const texts = textsAt(`${baseFolder(oldBase)}/${BASE_FILE}`, `${baseFolder(newBase)}/${BASE_FILE}`);
        return { texts, isInNamespaces: withoutNamespaces(texts[0]) === withoutNamespaces(texts[1]) };
      });
      // A module's own diff has the Namespaces that it brings.
      if (!isInNamespaces || !explained.has(name)) add(plan, 'base', texts, key);
    }
    if (sync[0] !== sync[1]) {
      const texts: Texts = [deliveryIn(sync[0]), deliveryIn(sync[1])];
      if (texts[0] !== texts[1]) add(plan, 'delivery', texts);
    }
    if (explained.has(name)) continue;
    const [oldState, newState] = textsAt(statePath(name));
    if (oldState.replace(EXPECTATION_LINES, '') !== newState.replace(EXPECTATION_LINES, '')) {
      add(plan, 'kyma', [oldState, newState]);
    }
  }

  return [...firsts].map(([key, { change, texts }]) => ({
    change,
    clusters: clusters.get(key) ?? [],
    objects: texts ? diffObjects(objectsIn(texts[0]), objectsIn(texts[1])) : [],
  }));
}

function documentsWithout(pattern: RegExp, text: string): string {
  return text
    .split('\n---\n')
    .filter((document) => !pattern.test(document))
    .join('\n---\n')
    .trimEnd();
}

const deliveryIn = (sync: string): string => documentsWithout(MODULE_FOLDER, sync).replace(BASE_FOLDER, 'base');
const withoutNamespaces = (base: string): string => documentsWithout(/^kind: Namespace$/m, base);

function objectsIn(text: string): KubeObject[] {
  return readYaml({ file: 'output', text }).map(({ value }) => value as KubeObject);
}
