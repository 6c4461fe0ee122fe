import assert from 'node:assert/strict';
import { kymaReport, KYMAS, startAgent } from '../agent/support/agent-process.js';
import { startWorkloads } from '../agent/support/workloads.js';
import { eventually } from '../support/eventually.js';
import { describeWith } from '../support/optional.js';
import type { Engine } from './engine.js';
import { addModule, GROUP, instance } from './modules.js';
import { type Rig, startRig } from './rig.js';

const KYMA = `${KYMAS}/default`;
const crdOf = (module: string) => `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${module}s.${GROUP}`;
const operatorOf = (module: string) => `/apis/apps/v1/namespaces/kyma-system/deployments/${module}`;
const instancesOf = (module: string) => `/apis/${GROUP}/v1/namespaces/kyma-system/${module}s`;
const configMap = (name: string) => `/api/v1/namespaces/kyma-system/configmaps/${name}`;
const partsOf = (module: string) => [crdOf(module), operatorOf(module), `${instancesOf(module)}/default`];

const EDITS = {
  'another channel, and one more field': () => ({ channel: 'fast', skipMaintenanceWindows: true }),
  'a dropped module': ({ modules }) => ({ modules: modules.slice(1) }),
  'an added module': ({ modules }) => ({ modules: [...modules, { name: 'stray' }] }),
};

/** Gives a `test` that fails at once if the one before it did, where it would only wait for its deadline. */
function inSequence() {
  let unfinished: string | undefined;
  return (title: string, body: () => Promise<unknown>) =>
    test(
      title,
      async () => {
        if (unfinished) throw new Error(`An earlier step failed: ${unfinished}`);
        unfinished = title;
        await body();
        unfinished = undefined;
      },
      240_000,
    );
}

/** The life of one cluster under a real engine and the real agent. Each step builds on the one before. */
export function describeScenario(engine: Engine, topology: 'per-cluster' | 'hub') {
  describeWith(...engine.needs)(`${engine.name}, ${topology}`, () => {
    const isHub = topology === 'hub';
    // A hub has its own root, and here also serves itself as a second cluster with a root, a base and a state.
    const otherSyncs = isHub ? 4 : 0;
    const step = inSequence();
    let rig: Rig;
    let agent;
    let name = 'first';

    const get = (path: string) => rig.cluster.request('GET', path);
    const patch = (path: string, body: object) => rig.cluster.request('PATCH', path, body);
    const expectGone = (path: string) => expect(get(path)).rejects.toMatchObject({ status: 404 });
    const report = () => kymaReport(rig.cluster);
    const synced = () => rig.synced(otherSyncs + 3 + rig.fleet.rendered.expectation(name).modules.length);

    /** Changes if an object is deleted, is being deleted, or is made anew. */
    const identities = (paths: string[]) =>
      Promise.all(paths.map(get)).then((all) => all.map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]));

    async function deliver() {
      await rig.push();
      await engine.notify(rig.host);
      await synced();
    }

    /** Waits until the agent has answered the latest render with exactly these module states. */
    function expectStates(states: Record<string, string>) {
      return eventually(async () => {
        const { expectation, current, modules } = await report();
        expect(expectation).toEqual(rig.fleet.rendered.expectation(name));
        expect(current).toBe(true);
        const seen = Object.fromEntries(modules.map((module) => [module.name, module.state]));
        assert.deepEqual(seen, states, `${JSON.stringify(modules)}\nThe agent's log:\n${agent.output().slice(-3000)}`);
      });
    }

    beforeAll(async () => {
      rig = await startRig(engine, topology);
      for (const module of ['widget', 'gadget', 'gizmo']) addModule(rig.fleet, module);
    }, 240_000);

    step('bootstrap brings the base, and the agent reports Ready', async () => {
      rig.fleet.cluster(name, []);
      if (isHub) {
        rig.fleet.cluster('other', []);
        await engine.addSpoke(rig.host, name, rig.cluster);
        await engine.addSpoke(rig.host, 'other', rig.host);
      }
      await rig.push();
      await rig.bootstrap(name);
      await synced();
      startWorkloads(rig.cluster);
      agent = await startAgent(rig.cluster);
      await eventually(async () => expect(await report()).toMatchObject({ cluster: name, state: 'Ready' }));
    });

    step('install applies the modules, and the agent creates their default CRs', async () => {
      rig.fleet.cluster(name, ['widget', 'gadget', 'gizmo']);
      await deliver();
      await expectStates({ widget: 'Ready', gadget: 'Ready', gizmo: 'Ready' });
      expect((await get(`${instancesOf('widget')}/default`)).spec).toEqual({ size: 1 });
      if (isHub) await expect(rig.host.request('GET', operatorOf('widget'))).rejects.toMatchObject({ status: 404 });
    });

    step('an object that all modules ship leaves each of them in sync', async () => {
      for (let round = 0; round < 2; round++) {
        await engine.resync(rig.host);
        await synced();
      }
      expect((await get(configMap('shared'))).data).toEqual({ owner: 'everybody' });
    });

    step("upgrade changes objects in place, prunes what was dropped, and keeps the admin's edits", async () => {
      const restarted = { annotations: { 'kubectl.kubernetes.io/restartedAt': '2030-01-01T00:00:00Z' } };
      await patch(`${operatorOf('widget')}?fieldManager=kubectl-rollout`, {
        spec: { template: { metadata: restarted } },
      });
      await patch(`${instancesOf('widget')}/default`, { spec: { size: 7 } });
      const before = await identities(partsOf('widget'));

      rig.fleet.channels('widget', { regular: '2.0.0' });
      await deliver();
      await expectStates({ widget: 'Ready', gadget: 'Ready', gizmo: 'Ready' });
      await eventually(() => expectGone(configMap('widget-v1')));

      expect((await get(operatorOf('widget'))).spec.template).toMatchObject({
        metadata: restarted,
        spec: { containers: [{ image: 'registry.example.com/widget:2.0.0' }] },
      });
      expect((await get(`${instancesOf('widget')}/default`)).spec).toEqual({ size: 7 });
      expect(await identities(partsOf('widget'))).toEqual(before);
    });

    for (const [what, edit] of Object.entries(EDITS)) {
      step(`an edit of the Kyma CR is reverted: ${what}`, async () => {
        const parts = ['widget', 'gadget', 'gizmo'].flatMap(partsOf);
        const [{ spec }, before] = [await get(KYMA), await identities(parts)];
        await patch(`${KYMA}?fieldManager=kubectl-edit`, { spec: edit(spec) });
        await engine.resync(rig.host);
        await eventually(async () => expect((await get(KYMA)).spec).toEqual(spec));
        expect(await identities(parts)).toEqual(before);
      });
    }

    step("removal is blocked by a user's object", async () => {
      await rig.cluster.request('POST', instancesOf('widget'), instance('widget', 'precious'));
      const parts = [...partsOf('widget'), `${instancesOf('widget')}/precious`];
      const before = await identities(parts);

      rig.fleet.cluster(name, ['gadget', 'gizmo']);
      await deliver();
      await expectStates({ widget: 'Deleting', gadget: 'Ready', gizmo: 'Ready' });
      await eventually(async () => {
        const { blockers } = (await report()).modules.find((module) => module.name === 'widget');
        expect(blockers).toEqual({ count: 1, named: ['Widget kyma-system/precious'] });
      });
      expect(await identities(parts)).toEqual(before);
    });

    step('removal ends once that is gone, spares the shared object, and is not undone by the engine', async () => {
      const before = await identities([configMap('shared')]);
      await rig.cluster.request('DELETE', `${instancesOf('widget')}/precious`);
      await expectStates({ gadget: 'Ready', gizmo: 'Ready' });
      await engine.resync(rig.host);
      await synced();
      for (const path of [crdOf('widget'), operatorOf('widget'), configMap('widget-v2')]) await expectGone(path);
      expect(await identities([configMap('shared')])).toEqual(before);
    });

    step('unmanage leaves everything in place, and the engine lets go of it', async () => {
      const before = await identities(partsOf('gadget'));
      rig.fleet.cluster(name, [{ name: 'gadget', managed: false }, 'gizmo']);
      await deliver();
      await expectStates({ gadget: 'Unmanaged', gizmo: 'Ready' });

      const own = { containers: [{ name: 'manager', image: 'registry.example.com/own-build:1' }] };
      for (const module of ['gadget', 'gizmo']) await patch(operatorOf(module), { spec: { template: { spec: own } } });
      await engine.resync(rig.host);
      const imageOf = async (module: string) => (await get(operatorOf(module))).spec.template.spec.containers[0].image;
      await eventually(async () => expect(await imageOf('gizmo')).toBe('registry.example.com/gizmo:1.0.0'));
      await synced();
      expect(await imageOf('gadget')).toBe('registry.example.com/own-build:1');
      expect(await identities(partsOf('gadget'))).toEqual(before);
    });

    step('skipped commits delete nothing: unmanage, then remove, both unseen', async () => {
      const before = await identities(partsOf('gizmo'));
      await rig.offline(async () => {
        for (const modules of [
          ['gadget', { name: 'gizmo', managed: false }],
          ['gadget', 'widget'],
        ]) {
          rig.fleet.cluster(name, modules);
          await rig.push();
        }
      });
      await engine.notify(rig.host);
      await synced();
      await expectStates({ widget: 'Ready', gadget: 'Ready' });
      expect((await get('/api/v1/namespaces/kyma-gitops/configmaps/intent-gizmo')).data.intent).toBe('release');
      expect(await identities(partsOf('gizmo'))).toEqual(before);
    });

    const everything = () => identities([KYMA, configMap('shared'), ...['widget', 'gadget', 'gizmo'].flatMap(partsOf)]);

    step('a renamed cluster keeps its objects and follows its new folder', async () => {
      const before = await everything();
      const annotations = { 'kyma-gitops/renamed-from': name };
      rig.fleet.remove(`clusters/${name}.yaml`);
      name = 'second';
      if (isHub) await engine.addSpoke(rig.host, name, rig.cluster);
      rig.fleet.cluster(name, ['gadget', 'widget'], { annotations });
      await rig.push();
      await engine.notify(rig.host);
      // Flux may try the new folder before its source holds it, and would then wait a minute.
      await eventually(async () => {
        await engine.resync(rig.host);
        // Each request makes the base unready for a moment, so what depends on it needs time between two.
        await eventually(async () => expect((await report()).cluster).toBe(name), { timeout: 5000 });
      });
      await synced();

      rig.fleet.cluster(name, ['gadget', 'widget']).channels('gadget', { regular: '2.0.0' });
      await deliver();
      await expectStates({ widget: 'Ready', gadget: 'Ready' });
      expect((await get(configMap('gadget-v2'))).kind).toBe('ConfigMap');
      expect(await everything()).toEqual(before);
    });

    step('a deleted spec, and then a deleted cluster folder, delete nothing', async () => {
      const before = await everything();
      rig.fleet.remove(`clusters/${name}.yaml`);
      await deliver();
      await eventually(async () => expect((await report()).state).toBe('Warning'));

      expect(await rig.fleet.cli('cluster', 'forget', name, '--out', rig.fleet.out, '--push')).toMatchObject({
        code: 0,
      });
      await engine.notify(rig.host);
      if (isHub) await rig.synced(otherSyncs);
      else {
        await eventually(async () => {
          const root = (await engine.syncs(rig.host)).find(({ path }) => path.endsWith('/sync'));
          expect(root.message).toMatch(/path not found|path does not exist/);
        });
      }
      expect(await everything()).toEqual(before);
    });

    // On a hub, the step before has deleted them.
    if (isHub) return;
    step('deleting every sync object deletes nothing either', async () => {
      const before = await everything();
      await rig.host.kubectl(['delete', engine.syncResource, '--all', '--namespace', engine.namespace]);
      expect(await everything()).toEqual(before);
    });
  });
}
