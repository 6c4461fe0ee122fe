import { join } from 'node:path';
import { ours, pushImage, refusal, writeFiles } from '../ocm/support.js';
import { deployment, TestFleet } from '../support/fleet.js';
import { startRegistry } from '../support/registry.js';
import { kyma, list, manifest, releaseMeta, template } from './objects.js';

test("an imported fleet gets the installed versions from the control plane's registry", async () => {
  const registry = await startRegistry();
  const repository = `${registry.host}/kyma`;
  const versions = ['1.0.0', '1.1.0'];
  for (const version of versions) {
    await pushImage(`${repository}/keda:${version}`);
    const cwd = writeFiles({
      'keda.yaml': deployment('keda', `${repository}/keda:${version}`),
      'component.yaml': { name: 'kyma-project.io/module/keda', version, manifest: 'keda.yaml' },
    });
    await ours(['ocm', 'build', '--to', repository], { cwd });
  }
  const dump = list([
    ...versions.map((version) => template('keda', version, { resources: undefined })),
    releaseMeta('keda', { regular: '1.1.0' }),
    ...Object.entries({ behind: '1.0.0', current: '1.1.0' }).flatMap(([name, version]) => [
      kyma(name, { keda: version }),
      manifest(name, 'keda', version, `http://${repository}/component-descriptors`),
    ]),
  ]);
  const { source, out } = new TestFleet({}, { inGit: false }).remove('kyma-gitops.yaml');
  await ours(['import', join(writeFiles({ 'dump.json': JSON.stringify(dump) }), 'dump.json'), '--to', source]);
  expect(await refusal(['render', source, '--out', out])).toContain('kyma-gitops vendor');

  await ours(['vendor', source]);
  await registry.stop();
  await ours(['render', source, '--out', out]);
  expect(await ours(['get', 'manifests', 'behind', '--out', out])).toContain(`image: ${repository}/keda:1.0.0`);
  expect(await ours(['get', 'manifests', 'current', '--out', out])).toContain(`image: ${repository}/keda:1.1.0`);
});
