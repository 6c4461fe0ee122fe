import { digestOf } from '../../src/record/digest.js';
import { eventually } from '../support/eventually.js';
import { configMap, deployment } from '../support/fleet.js';
import { KYMAS, startAgent } from './support/agent-process.js';
import { crd } from './support/sample-module.js';
import { paths, setStage, type Stage } from './support/stage.js';

let stage: Stage;
const KYMA = `${KYMAS}/default`;

beforeAll(async () => {
  stage = await setStage();
  stage.agent = await startAgent(stage.cluster);
});

describe('status', () => {
  test('the default CR waits for the operator, and Ready names the revision that git asks for', async () => {
    stage.workloads.stalled.add('alpha');
    const installing = stage.install('alpha');
    await stage.until('alpha', 'Processing', /Deployment kyma-system\/alpha has not started/);
    expect(await stage.get(paths.cr('alpha'))).toBeUndefined();
    stage.workloads.resume('alpha');
    await installing;

    expect(await stage.report()).toMatchObject({
      cluster: 'one',
      state: 'Ready',
      observedExpectation: digestOf(stage.expectation),
      modules: [
        { version: '1.0.0', channel: 'regular', revision: stage.fleet.entry('one', 'alpha').revision, ready: true },
      ],
    });
    const { status } = await stage.get(KYMA);
    expect(status).toMatchObject({
      activeChannel: 'regular',
      modules: [{ resource: { kind: 'Config', metadata: { name: 'default' } } }],
    });
    await eventually(async () => expect(await stage.events()).toContain('ModuleReady: alpha 1.0.0 is in state Ready.'));
    const series = (state) =>
      `lifecycle_mgr_module_state{kyma_name="one",shoot="",instance_id="",module_name="alpha",state="${state}"}`;
    expect([await stage.agent.metric(series('Ready')), await stage.agent.metric(series('Error'))]).toEqual([1, 0]);
  });

  test('health is the worst of the workloads and the module CR', async () => {
    const { status } = await stage.get(paths.deployment('alpha'));
    const failed = { type: 'Progressing', status: 'False', message: 'It has timed out progressing.' };
    await stage.patch(`${paths.cr('alpha')}/status`, {
      status: { state: 'Warning', conditions: [{ status: 'False', message: 'Low on disk' }] },
    });
    await stage.until('alpha', 'Warning', /Config kyma-system\/default is in state Warning: Low on disk\./);
    await stage.patch(`${paths.deployment('alpha')}/status`, { status: { conditions: [failed] } });
    await stage.until('alpha', 'Error', /has failed: It has timed out progressing\./);
    expect((await stage.report()).state).toBe('Error');
    await stage.patch(`${paths.deployment('alpha')}/status`, { status });
    await stage.patch(`${paths.cr('alpha')}/status`, { status: { state: 'Ready' } });
    await stage.until('alpha', 'Ready');
  });

  test('nothing is written without a change', async () => {
    await stage.settle();
    const writes = await stage.agent.metric('kyma_gitops_status_writes_total');
    await stage.apply(stage.filesOf('alpha'));
    await stage.settle();
    expect(await stage.agent.metric('kyma_gitops_status_writes_total')).toBe(writes);
  });

  test('an edit of the spec in the cluster uninstalls nothing, and an Event says to make it in git', async () => {
    await stage.patch(KYMA, { spec: { modules: [] } });
    await eventually(async () =>
      expect(await stage.events()).toContainEqual(expect.stringMatching(/^SpecEdited: .*Make it in git/)),
    );
    expect(await stage.report()).toMatchObject({ state: 'Warning', modules: [{ name: 'alpha', state: 'Ready' }] });
    await stage.apply(['clusters/one/state/kyma.yaml']);
    await eventually(async () => expect((await stage.report()).state).toBe('Ready'));
  });

  test("the renderer's holds and errors show, and a correction clears them", async () => {
    await stage.publish('alpha', '0.9.0').deliver();
    expect(await stage.until('alpha', 'Warning', /0\.9\.0/)).toMatchObject({ version: '1.0.0', ready: true });
    expect(await stage.publish('alpha', '1.0.0').unlist('alpha').list('alhpa').render()).toHaveLength(1);
    await stage.sync();
    await eventually(async () =>
      expect(await stage.report()).toMatchObject({
        current: true,
        state: 'Error',
        message: expect.stringContaining('alhpa'),
      }),
    );
    await stage.unlist('alhpa').list('alpha').deliver();
    await eventually(async () => expect(await stage.report()).toMatchObject({ current: true, state: 'Ready' }));
  });

  test('an annotation of an unknown format stops the agent, with an Error', async () => {
    await stage.patch(KYMA, { metadata: { annotations: { 'kyma-gitops/expect': '{"format":2,"modules":[]}' } } });
    await eventually(async () => expect(await stage.report()).toMatchObject({ state: 'Error', current: false }));
    await stage.apply(['clusters/one/state/kyma.yaml']);
    await stage.until('alpha', 'Ready');
  });

  test('a mandatory module without a CR is installed, reported and counted', async () => {
    stage.fleet.module('guard', '1.0.0').channels('guard', undefined, { mandatory: { version: '1.0.0' } });
    await stage.deliver();
    await stage.until('guard', 'Ready');
    expect(await stage.agent.metric('lifecycle_mgr_mandatory_modules')).toBe(1);
  });

  test('customStateCheck takes the place of status.state', async () => {
    const checks = [
      ['green', 'Ready'],
      ['red', 'Error'],
    ].map(([value, mappedState]) => ({ jsonPath: 'status.health', value, mappedState }));
    await stage
      .publish('custom', '1.0.0', (module) => (module.customStateCheck = checks))
      .list('custom')
      .deliver();
    await stage.until('custom', 'Processing', /reports no state yet/);
    for (const { value, mappedState } of checks.toReversed()) {
      await stage.patch(`${paths.cr('custom')}/status`, { status: { health: value } });
      await stage.until('custom', mappedState);
    }
  });
});

describe('the module CR', () => {
  test('is never overwritten, and never created again, even by a new agent', async () => {
    await stage.install('once');
    await stage.patch(paths.cr('once'), { spec: { size: 'edited' } });
    await stage.publish('once', '1.1.0', ({ data }) => (data.spec.size = 'large')).deliver();
    await stage.until('once', 'Ready');
    expect((await stage.get(paths.cr('once'))).spec).toEqual({ size: 'edited' });

    await stage.delete(paths.cr('once'));
    await stage.until('once', 'Warning', /was deleted, and is created only once/);
    await stage.agent.stop();
    stage.agent = await startAgent(stage.cluster);
    await stage.settle();
    expect(await stage.get(paths.cr('once'))).toBeUndefined();
  });

  test('has the fields that the settings name kept in sync, and no others', async () => {
    stage.set('moduleCRs', { module: 'tuned', settings: { spec: { colour: 'blue' } } });
    await stage.install('tuned');
    expect(await stage.get(paths.cr('tuned'))).toMatchObject({
      metadata: { generation: 1 },
      spec: { size: 'small', colour: 'blue' },
    });
    const expectSpec = (spec) =>
      eventually(async () => expect((await stage.get(paths.cr('tuned'))).spec).toEqual(spec));
    await stage.patch(paths.cr('tuned'), { spec: { size: 'edited', colour: 'red' } });
    await expectSpec({ size: 'edited', colour: 'blue' });
    await stage.patch(paths.cr('tuned'), { spec: { colour: 'red' } });
    await expectSpec({ size: 'edited', colour: 'blue' });
    await stage.set('moduleCRs', { module: 'tuned', settings: { spec: { colour: null } } }).deliver();
    await expectSpec({ size: 'edited' });
  });

  test('is the replacement that the settings name, and only that', async () => {
    const replacement = {
      apiVersion: 'swap.example.com/v1',
      kind: 'Config',
      metadata: { name: 'ours', namespace: 'default' },
    };
    await stage.set('moduleCRs', { module: 'swap', replacement }).install('swap');
    expect(await stage.intact(paths.cr('swap', 'ours', 'default'), paths.cr('swap'))).toEqual([true, false]);
  });

  test('is not created under policy Ignore', async () => {
    await stage.install('ignored', undefined, { customResourcePolicy: 'Ignore' });
    expect(await stage.get(paths.cr('ignored'))).toBeUndefined();
  });

  test('is adopted where it exists', async () => {
    await stage.cluster.apply([crd('adopted.example.com', 'Config')]);
    const path = await eventually(() => stage.create('adopted', 'Config', 'default', { namespace: 'kyma-system' }));
    const { metadata } = await stage.get(path);
    await stage.install('adopted');
    const after = await stage.get(path);
    expect([after.metadata.uid, after.spec]).toEqual([metadata.uid, undefined]);
  });

  test('stays the only one where a new version names another, and goes with the module', async () => {
    await stage.install('moved');
    await stage.publish('moved', '2.0.0', ({ data }) => (data.metadata.namespace = 'default')).deliver();
    await stage.until('moved', 'Ready');
    expect(await stage.intact(paths.cr('moved'), paths.cr('moved', 'default', 'default'))).toEqual([true, false]);
    await stage.unlist('moved').deliver();
    await stage.until('moved', undefined);
    expect([await stage.get(paths.crd('moved', 'configs')), await stage.controlObjects('moved')]).toEqual([
      undefined,
      [],
    ]);
  });
});

describe('an upgrade', () => {
  const withExtras = (name) => (module) =>
    module.objects.push(configMap(`${name}-old`), deployment(`${name}-old`, 'registry.example.com/old:1'));

  test('prunes only once the new revision has rolled out, and spares data and what is not ours', async () => {
    const claim = {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'up-data', namespace: 'kyma-system' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    };
    await stage.install('up', (module) => {
      withExtras('up')(module);
      module.objects.push(claim, configMap('up-taken'), configMap('up-owner'), crd('up.example.com', 'Relic'));
    });
    const gadget = await stage.create('up', 'Gadget', 'mine');
    await stage.patch(paths.configMap('up-taken'), { metadata: { annotations: { 'kyma-gitops/digest': null } } });
    const { uid } = (await stage.get(paths.configMap('up-owner'))).metadata;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'up-owner', uid }];
    await stage.patch(`${paths.claims()}/up-data`, { metadata: { ownerReferences } });

    stage.workloads.stalled.add('up');
    await stage.publish('up', '2.0.0', ({ objects }) => objects.splice(2, 1)).deliver();
    await stage.until('up', 'Processing', /has not started its rollout/);
    const dropped = [paths.deployment('up-old'), paths.configMap('up-old'), paths.crd('up', 'relics')];
    expect(await stage.intact(...dropped)).toEqual([true, true, true]);
    stage.workloads.resume('up');
    await stage.until(
      'up',
      'Ready',
      /gadgets\.up\.example\.com is no longer part of the module, and stays while it has objects, such as Gadget mine/,
    );
    expect(await stage.intact(...dropped)).toEqual([false, false, false]);
    expect(
      await stage.intact(gadget, `${paths.claims()}/up-data`, paths.configMap('up-taken'), paths.configMap('up-owner')),
    ).not.toContain(false);

    await stage.delete(gadget);
    await stage.patch(`${paths.claims()}/up-data`, { metadata: { ownerReferences: null } });
    await stage.until('up', 'Ready', /^$/);
    expect(await stage.get(paths.crd('up', 'gadgets'))).toBeUndefined();
    expect(await stage.controlObjects('up')).toHaveLength(4);
  });

  test('is not Ready on the old revision, and does not prune a revision that is still arriving', async () => {
    await stage.install('early');
    await stage.publish('early', '2.0.0', (module) => module.objects.push(configMap('early-new'))).render();
    const [manifest, control] = stage.filesOf('early').map((path) => stage.fleet.files()[path]);
    await stage.cluster.apply(
      manifest
        .split('---\n')
        .filter((text) => text.includes('early-new'))
        .join('---\n'),
    );
    await stage.cluster.apply(
      control
        .split('---\n')
        .filter((text) => !text.includes('intent-early'))
        .join('---\n'),
    );
    await stage.settle();
    expect(await stage.intact(paths.configMap('early-new'))).toEqual([true]);
    expect(await stage.controlObjects('early')).toHaveLength(8);

    await stage.sync('state');
    expect(await stage.until('early', 'Processing', /Waiting for the engine/)).toMatchObject({
      ready: false,
      revision: undefined,
    });
    await stage.cluster.apply(control);
    await stage.until('early', 'Processing', /to apply Deployment kyma-system\/early/);
    await stage.cluster.apply(
      manifest
        .split('---\n')
        .filter((text) => text.includes('kind: Deployment'))
        .join('---\n'),
    );
    await stage.until('early', 'Processing', /to apply ConfigMap kyma-system\/early\./);
    await stage.sync();
    await stage.until('early', 'Ready');
  });

  test('keeps an object that moves to another module, whichever arrives first', async () => {
    await stage.install('giver', withExtras('giver'));
    await stage
      .publish('giver', '2.0.0')
      .publish('taker', '1.0.0', (module) => (delete module.data, module.objects.push(configMap('giver-old'))))
      .list('taker')
      .render();
    await stage.sync('state', 'giver');
    await stage.until('giver', 'Ready', /Nothing is deleted until the engine has applied taker/);
    await stage.sync();
    await stage.until('giver', 'Ready', /^$/);
    expect(await stage.intact(paths.configMap('giver-old'), paths.deployment('giver-old'))).toEqual([true, false]);
  });

  test('that the API server refuses for a stored CRD version says why', async () => {
    await stage.install('stored');
    stage.set('accept', { module: 'stored', version: '2.0.0', risks: ['crd-version'] });
    await stage
      .publish(
        'stored',
        '2.0.0',
        ({ objects }) => (objects[1] = crd('stored.example.com', 'Widget', { versions: ['v2'] })),
      )
      .render();
    await expect(stage.cluster.apply(stage.fleet.files()[stage.filesOf('stored')[0]])).rejects.toThrow(
      'storedVersions',
    );
    await stage.sync('state');
    await stage.until('stored', 'Error', /widgets\.stored\.example\.com cannot be applied: it drops v1/);
  });
});
