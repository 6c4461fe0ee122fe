import { compareVersions } from '../../src/model/version.js';
import { cleanUp } from '../support/cleanup.js';
import { addCorpusModule, corpusModules } from '../support/corpus.js';
import { describeWith } from '../support/optional.js';
import { argo } from './argo.js';
import { flux } from './flux.js';
import { startRig } from './rig.js';

for (const engine of [flux, argo]) {
  describeWith('corpus', ...engine.needs)(`${engine.name} with the upstream modules`, () => {
    afterAll(cleanUp);

    test('brings the latest version of each into sync, all in one cluster', async () => {
      const rig = await startRig(engine, 'per-cluster');
      const ascending = corpusModules().sort((a, b) => compareVersions(a.version, b.version));
      const latest = [...new Map(ascending.map((module) => [module.name, module])).values()];
      for (const module of latest) addCorpusModule(rig.fleet, module);
      rig.fleet.cluster(
        'one',
        latest.map(({ name }) => name),
      );
      await rig.push();
      await rig.bootstrap('one');
      await rig.synced(3 + latest.length);

      // A difference that applying does not settle would show now, and make the engine apply for ever.
      await engine.resync(rig.host);
      await rig.synced(3 + latest.length);
      const intents = await rig.cluster.get('configmaps', '-n', 'kyma-gitops', '-l', 'kyma-gitops/control=intent');
      expect(intents.items).toHaveLength(latest.length);
    }, 300_000);
  });
}
