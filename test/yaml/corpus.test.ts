import { readFileSync } from 'node:fs';
import { writeYamlStream } from '../../src/yaml/write.js';
import { corpusFiles, holdsObjects } from '../support/corpus.js';
import { asJson, readWithKubectl } from '../support/judge.js';
import { corpusPath, describeWith } from '../support/optional.js';
import { read } from './sample.js';

describeWith('corpus')('upstream files', () => {
  const files = ['modules', 'extra-manifests', 'crds', 'templates', 'kymas'].flatMap(corpusFiles).filter(holdsObjects);

  test.each(files)('%s is read as kubectl reads it, and written back unchanged', async (file) => {
    const bytes = readFileSync(corpusPath(file));
    const expected = await readWithKubectl(bytes);
    const values = read(bytes);
    expect(asJson(values)).toEqual(expected);
    expect(await readWithKubectl(writeYamlStream(values))).toEqual(expected);
  });
});
