import { basename, dirname, join } from 'node:path';
import { writeTemplate } from '../../src/author/write-template.js';
import { readYaml } from '../../src/yaml/read.js';
import { writeFiles } from '../ocm/support.js';
import { startCluster } from '../support/cluster.js';
import { corpusFiles, readCorpus } from '../support/corpus.js';
import { eventually } from '../support/eventually.js';
import { filesIn, TestFleet } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { serveHttp } from '../support/ports.js';

describeWith('corpus')("modulectl's real configs", () => {
  const configs = [...corpusFiles('modules'), ...corpusFiles('templates')].filter((file) => /module-config/.test(file));
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster();
    for (const kind of ['moduletemplates', 'modulereleasemetas']) {
      await cluster.apply(readCorpus(`crds/operator.kyma-project.io_${kind}.yaml`));
      await eventually(() => cluster.request('GET', `/apis/operator.kyma-project.io/v1beta2/${kind}`));
    }
  });

  /** The config beside its files, with the links to them pointing at loopback. */
  async function checkOut(file) {
    const folder = file.startsWith('modules/') ? dirname(file) : 'modules/template-operator/1.0.3';
    let text = readCorpus(file);
    const config = readYaml({ file, text })[0].value;
    const files = {};
    for (const [link, name] of [
      [config.manifest, 'manifest.yaml'],
      [config.defaultCR, 'default-cr.yaml'],
    ].filter(([link]) => link)) {
      const content = readCorpus(`${folder}/${name}`);
      if (!link.startsWith('https:')) files[link] = content;
      else text = text.replaceAll(link, `${await serveHttp((_, response) => response.end(content))}/${name}`);
    }
    const version = /^\d/.test(config.version) ? undefined : basename(folder);
    return { path: join(writeFiles({ ...files, 'config.yaml': text }), 'config.yaml'), version };
  }

  test.each(configs)("%s renders, and is valid under upstream's CRDs", async (file) => {
    const { path, version } = await checkOut(file);
    for (const perChannel of [false, true]) {
      const fleet = new TestFleet();
      const result = await writeTemplate(path, { to: fleet.source, version, channels: ['regular'], perChannel });
      expect(result.warnings.filter(({ code }) => code !== 'moving-tag')).toEqual([]);
      const ours = Object.entries(filesIn(join(fleet.source, 'modules'))).filter(([name]) => !/-manifest/.test(name));
      const dryRun = ['create', '--dry-run=server', '--validate=strict', '--output=name', '--filename=-'];
      const created = await cluster.kubectl(dryRun, ours.map(([, text]) => text).join('---\n'));
      expect(created.trim().split('\n')).toHaveLength(perChannel ? 1 : 2);
      if (perChannel) continue;
      await fleet.cluster('dev', [result.module]).deliver();
      expect(fleet.entry('dev', result.module)).toMatchObject({ version: result.version, channel: 'regular' });
    }
  });
});
