import { Memo } from '../memo/memo.js';
import { canonicalJson } from '../record/digest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import { describeObject, type KubeObject } from '../record/object.js';
import type { Revision } from '../render/revision.js';
import type { Move } from '../resolve/moves.js';
import { highlightsOf } from './highlights.js';
import { diffObjects, diffValues } from './object-diff.js';
import type { Action, ChangeGroup, Highlight, ObjectChange } from './report.js';

const TOPICS: Highlight['topic'][] = ['data', 'deletes', 'moves', 'rights', 'crd', 'image'];

/** One way in which clusters take their group's step. Mirrors, patches and CR settings make several. */
export interface Step {
  before?: Revision;
  /** Unset for a marker, and where a hold came before anything was built. */
  after?: Revision;
  previous?: ModuleExpectation;
  next: ModuleExpectation;
  moves: Move[];
  clusters: string[];
}

type Description = Pick<ChangeGroup, 'highlights' | 'objects'>;

/** One diff for all of a group's steps: what they have in common is in it once. */
export function describeSteps(action: Action, steps: Step[]): Description {
  const highlights = new Map<string, Highlight>();
  const objects = new Map<string, { change: ObjectChange; steps: Step[] }>();
  const contents = new Memo<string, Description>();
  const keys = new Memo<ObjectChange, string>();
  for (const step of steps.toSorted((a, b) => b.clusters.length - a.clusters.length)) {
    const contentKey = [step.before?.id, step.after?.id, ...step.moves.map(({ key }) => key)].join();
    const content = contents.get(contentKey, () => describeContent(action, step));
    for (const highlight of [...dataRisks(action, step), ...content.highlights])
      highlights.set(highlight.text, highlight);
    for (const change of [...configChanges(action, step), ...content.objects]) {
      const key = keys.get(change, () => canonicalJson(change));
      const entry = objects.get(key) ?? { change, steps: [] };
      entry.steps.push(step);
      objects.set(key, entry);
    }
  }
  return {
    highlights: TOPICS.flatMap((topic) => [...highlights.values()].filter((highlight) => highlight.topic === topic)),
    objects: [...objects.values()].map(({ change, steps: some }) =>
      some.length === steps.length ? change : { ...change, only: some.flatMap(({ clusters }) => clusters).sort() },
    ),
  };
}

function describeContent(action: Action, { before, after, moves }: Step): Description {
  const moved = moves.map(({ object, from, to }): Highlight => {
    return { topic: 'moves', text: `${object} passes from ${from} to ${to}, and is not deleted` };
  });
  if (!after) {
    const deleted = action === 'uninstall' ? diffObjects(before?.objects ?? [], []) : [];
    return {
      highlights: moved,
      objects: deleted.filter(({ object }) => !moves.some((move) => move.object === object)),
    };
  }
  if (before?.id === after.id) return { highlights: [], objects: [] };
  return {
    highlights: [...moved, ...highlightsOf(before, after, new Set(moves.map(({ key }) => key)))],
    objects: [
      ...diffObjects(before?.objects ?? [], after.objects),
      // The base has the Namespaces, and none is ever deleted.
      ...diffObjects(before?.namespaces ?? [], after.namespaces).filter(({ change }) => change !== 'remove'),
      ...(before ? diffCRs('Default CR', before.defaultCR, after.defaultCR) : []),
    ],
  };
}

function diffCRs(role: string, before: KubeObject | undefined, after: KubeObject | undefined): ObjectChange[] {
  const cr = after ?? before;
  if (!cr) return [];
  return diffValues(
    `${role} ${describeObject({ kind: cr.kind, ...cr.metadata })} (where none was created yet)`,
    before,
    after,
  );
}

function configChanges(action: Action, { previous, next }: Step): ObjectChange[] {
  if (action === 'unmanage') return [];
  const options = ({ policy, exempt }: ModuleExpectation): object => ({
    customResourcePolicy: policy,
    exemptions: exempt,
  });
  const [before, after] = [previous?.moduleCR, next.moduleCR];
  const optionChanges = previous ? diffValues('Module options', options(previous), options(next)) : [];
  if (action === 'uninstall') return optionChanges;
  return [
    ...optionChanges,
    ...diffCRs('Replacement CR', before?.replacement, after?.replacement),
    ...diffValues('Module CR settings', before?.settings ?? {}, after?.settings ?? {}),
  ];
}

function dataRisks(action: Action, { next }: Step): Highlight[] {
  if (action !== 'uninstall' || !next.deleteVolumes) return [];
  return [{ topic: 'data', text: 'deleteVolumes is set, so its volumes may be destroyed with it' }];
}
