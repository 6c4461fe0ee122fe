import { adopt } from '../../src/migrate/adopt/adopt.js';
import { writeYamlStream } from '../../src/yaml/write.js';
import { argo } from '../engines/argo.js';
import { flux } from '../engines/flux.js';
import { startRig } from '../engines/rig.js';
import { cleanUp } from '../support/cleanup.js';
import { describeWith } from '../support/optional.js';
import { ENGINES, essence, installersOn, managersOf, objectsOf } from './installers.js';

for (const engine of [flux, argo]) {
  describeWith(...engine.needs)(`the real ${engine.name}`, () => {
    afterAll(cleanUp);

    test('takes on modules that were adopted before or after it applied them, and drops their old fields', async () => {
      const { fleet, cluster, settings, push, bootstrap, synced } = await startRig(engine, 'per-cluster');
      const world = installersOn(cluster);
      const names = ['early', 'late', 'by-kubectl'];
      const objects = names.flatMap((name) => objectsOf(name));
      await world.lifecycleManager.start();
      for (const name of ['early', 'late']) await world.lifecycleManager.install(name, objectsOf(name));
      await cluster.kubectl(['apply', '-f', '-'], writeYamlStream(objectsOf('by-kubectl')));
      const before = (await world.getAll(objects)).map(essence);

      fleet.settings({ ...settings, kyma: { name: 'gitops', installCRD: false } }).cluster('one', names);
      for (const name of names) {
        for (const major of [1, 2]) fleet.module(name, `${major}.0.0`, { objects: objectsOf(name, major) });
        fleet.channels(name, { regular: '1.0.0' });
      }
      const take = (modules) =>
        adopt({ cluster: 'one', modules, context: 'test', kubeconfig: cluster.kubeconfig, out: fleet.out });
      await push();
      expect(await take(['early'])).toMatchObject({ errors: [], warnings: [] });
      await bootstrap('one');
      await synced(3 + names.length);
      expect(await take([])).toMatchObject({ errors: [], warnings: [], modules: [{}, { objects: 0 }, { objects: 3 }] });
      const adopted = await world.getAll(objects);
      expect(adopted.map(essence)).toEqual(before);
      expect(new Set(adopted.flatMap(managersOf))).toEqual(new Set([ENGINES[engine.name]]));

      for (const name of names) fleet.channels(name, { regular: '2.0.0' });
      await push();
      await engine.notify(cluster);
      await synced(3 + names.length);
      expect(JSON.stringify(await world.getAll(objects))).not.toMatch(/legacy/i);
    }, 300_000);
  });
}
