import { loadSource } from '../../src/fleet/source-checkout.js';
import { formatProblem } from '../../src/problem/problem.js';
import { corpusFiles, holdsObjects, readCorpus } from '../support/corpus.js';
import { TestFleet } from '../support/fleet.js';
import { readWithKubectl } from '../support/judge.js';
import { describeWith } from '../support/optional.js';

/** The files that must not be accepted, with what the user is told. */
const REFUSED = {
  'kymas/docs-kyma-6.yaml': /^kymas\/docs-kyma-6.yaml:1:1: .*needs the field "metadata"/,
  'templates/docs-moduletemplate-1.yaml': /^templates\/docs-moduletemplate-1.yaml:5:1: .*no spec.moduleName/,
  'extra-manifests/btp-helm-hook-job.yaml': /^modules\/sample\/manifest-1.0.0.yaml:11:\d+: Job .* has helm.sh\/hook/,
};

function expectOutcome(file: string, problems) {
  if (file in REFUSED) expect(formatProblem(problems[0])).toMatch(REFUSED[file]);
  else expect(problems).toEqual([]);
}

describeWith('corpus')('upstream sources', () => {
  test.each(['kymas', 'templates'].flatMap(corpusFiles))('%s is read whole, or refused clearly', async (file) => {
    const text = readCorpus(file);
    const source = await loadSource(new TestFleet({}, { inGit: false }).write(file, text));
    const modules = [...source.catalog.values()];
    expectOutcome(file, [
      ...source.unreadable,
      ...[...source.invalidClusters.values()].flat(),
      ...modules.flatMap(({ problems }) => problems),
    ]);
    if (file in REFUSED) return;

    const objects = holdsObjects(file) ? await readWithKubectl(text) : [];
    const count = (kind: string) => objects.filter((object) => object.kind === kind).length;
    expect(source.clusters.size).toBe(count('Kyma'));
    expect(modules.flatMap(({ templates }) => templates)).toHaveLength(count('ModuleTemplate'));
    expect(modules.filter(({ release }) => release)).toHaveLength(count('ModuleReleaseMeta'));
  });

  test.each(corpusFiles('extra-manifests'))('%s renders as a module, or is refused clearly', async (file) => {
    const text = readCorpus(file);
    const fleet = new TestFleet({}, { inGit: false }).module('sample', '1.0.0', { objects: text });
    expectOutcome(file, (await fleet.cluster('one', ['sample']).render()).errors);
    if (file in REFUSED) return;

    const names = (objects) => new Set(objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`));
    expect(names(fleet.rendered.manifests('one'))).toEqual(names(await readWithKubectl(text)));
  });
});
