import { startAgent } from '../agent/support/agent-process.js';
import { paths, setStage } from '../agent/support/stage.js';
import { eventually } from '../support/eventually.js';

test('the agent creates a replacement and no default CR, and keeps only the set fields in sync', async () => {
  const stage = await setStage();
  stage.agent = await startAgent(stage.cluster);
  const replacement = {
    apiVersion: 'alpha.example.com/v1',
    kind: 'Config',
    metadata: { name: 'own' },
    spec: { colour: 'red' },
  };
  await stage
    .set('moduleCRs', { module: 'alpha', replacement, settings: { spec: { size: 'large' } } })
    .install('alpha');
  const own = paths.cr('alpha', 'own');
  const becomes = (spec) => eventually(async () => expect((await stage.get(own)).spec).toEqual(spec));
  await becomes({ colour: 'red', size: 'large' });

  await stage.cluster.request('PATCH', own, { spec: { colour: 'blue', size: 'tiny' } });
  await becomes({ colour: 'blue', size: 'large' });

  // Without the replacement the revision changes, and the CR that exists must still be the one that is configured.
  await stage
    .unset('moduleCRs')
    .set('moduleCRs', { module: 'alpha', settings: { spec: { size: 'huge' } } })
    .deliver();
  await stage.until('alpha', 'Ready');
  await becomes({ colour: 'blue', size: 'huge' });
  expect(await stage.get(paths.cr('alpha'))).toBeUndefined();

  await stage.unlist('alpha').deliver();
  await stage.until('alpha', undefined);
  expect(await stage.get(own)).toBeUndefined();
}, 300_000);
