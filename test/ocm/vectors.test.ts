import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { applyConfigData, readConfigData } from '../../src/ocm/config-data.js';
import { parseImage } from '../../src/ocm/image-reference.js';
import { imageResource } from '../../src/ocm/image-resource.js';
import { parseDescriptor, readDescriptor } from '../../src/ocm/read-descriptor.js';
import { clusterComponentName, clusterDescriptor, moduleDescriptor } from '../../src/ocm/resource-list.js';
import { normalForms } from '../../src/ocm/signing/normalise.js';
import { signedForm } from '../../src/ocm/signing/signature.js';
import { writeDescriptor } from '../../src/ocm/write-descriptor.js';
import { readYaml } from '../../src/yaml/read.js';
import { corpusPath, describeWith } from '../support/optional.js';
import { images } from './arbitraries.js';
import { keyPair, ours, refusal, writeFiles } from './support.js';

describeWith('corpus')("OCM's own vectors", () => {
  const text = (path) => readFileSync(corpusPath('ocm', path), 'utf8');
  const documents = (path) => readYaml({ file: path, text: text(path) });
  const descriptor = (path) => parseDescriptor(path, Buffer.from(text(path)));

  test.each([
    ...['v1', 'v2', 'v3'].flatMap((version) =>
      ['cd1', 'cd2'].map((cd) => [
        `v2-v3-introspect/${cd}.yaml`,
        version,
        `v2-v3-introspect/cd1.expected-${version}.json`,
      ]),
    ),
    ['v3-v4alpha1-ocmcli/input.yaml', 'v3', 'v3-v4alpha1-ocmcli/expected.json'],
    ['v3-v4alpha1-ocmcli/input.yaml', 'v4alpha1', 'v3-v4alpha1-ocmcli/expected.json'],
  ])('%s under jsonNormalisation/%s', (input, version, expected) => {
    const [form] = normalForms(descriptor(`vectors/${input}`), `jsonNormalisation/${version}`);
    expect(form).toBe(text(`vectors/${expected}`).trim());
  });

  test("the specification's older form of v2", () => {
    const signed = descriptor('vectors/v2-spec-simpleapp/signed.yaml');
    expect(signedForm(signed, signed.signatures[0].digest)).toBe(text('vectors/v2-spec-simpleapp/normalised.json'));
  });

  test('an RSA signature holds only for its own key and content', async () => {
    const [file, key] = ['component-descriptor.yaml', 'rsa.pub'].map((name) =>
      corpusPath('ocm/vectors/v1-rsa-signed', name),
    );
    expect(await ours(['ocm', 'verify', file, '--key', key])).toContain('Verified');
    expect(await refusal(['ocm', 'verify', file, '--key', keyPair().pub])).toContain('no trusted key made it');
    const verifyEdited = (from, to) => {
      const folder = writeFiles({ 'cd.yaml': readFileSync(file, 'utf8').replace(from, to) });
      return refusal(['ocm', 'verify', join(folder, 'cd.yaml'), '--key', key]);
    };
    expect(await verifyEdited('PlainText', 'helm')).toContain('changed after it was signed');
    expect(await verifyEdited('sha256.c8', 'sha256.00')).toContain('but its descriptor says');
    expect(
      await refusal(['ocm', 'verify', corpusPath('ocm/vectors/v2-spec-simpleapp/unsigned.yaml'), '--key', key]),
    ).toContain('is not signed');
  });

  test.each([
    'descriptors/v2-comparch.yaml',
    'descriptors/v2-kyma-template-operator.yaml',
    'vectors/v2-spec-simpleapp/signed.yaml',
  ])('%s is written back as it was read', (path) => {
    const written = writeDescriptor(descriptor(path), Buffer.from(text(path)));
    expect(parseDescriptor(path, written)).toEqual(descriptor(path));
    expect(written.includes('v3alpha1')).toBe(text(path).includes('v3alpha1'));
  });

  test("every template's inline descriptor is read", () => {
    const inline = readdirSync(corpusPath('templates'))
      .filter((name) => name.endsWith('.yaml'))
      .flatMap((name) => documents(`../templates/${name}`))
      .map(({ value, origin }) => ({ value: value.spec?.descriptor, origin }))
      .filter(({ value }) => value && Object.keys(value).length > 0);
    expect(inline.map((document) => readDescriptor(document).component.name)).toHaveLength(20);
  });

  test.each(['podinfo-frontend', 'podinfo-backend'])('the ConfigData of %s', (name) => {
    const paths = readdirSync(corpusPath('ocm/configdata', name, 'manifests'));
    const files = new Map(paths.map((path) => [path, Buffer.from(text(`configdata/${name}/manifests/${path}`))]));
    const config = readConfigData({ file: 'config.yaml', text: text(`configdata/${name}/config.yaml`) });
    const resources = [{ ...imageResource('mirror.example.com/podinfo:6.3.0'), name: 'image' }];
    const apply = (value) => applyConfigData(files, config, resources, { value, origin: config.origin });
    const read = (path) => readYaml({ file: path, text: apply({ message: 'on' }).get(path).toString() })[0].value;
    expect(read('deploy.yaml').spec.template.spec.containers[0].image).toBe('mirror.example.com/podinfo:6.3.0');
    expect(read('configmap.yaml').data.PODINFO_UI_MESSAGE).toBe('on');
    expect(() => apply({ mesage: 'on' })).toThrow('Did you mean "message"?');
  });

  describe("resource lists fit OCM's schema", () => {
    const ajv = new Ajv2020({ strict: false, validateFormats: false });
    const check = ajv.compile(documents('schemas/component-descriptor-v2-schema.yaml')[0].value);

    test('for any images, each once and under its own name', () => {
      fc.assert(
        fc.property(fc.uniqueArray(images), (list) => {
          const module = { component: 'example.com/a', version: '1.0.0', manifest: '', defaultCR: '', images: list };
          const result = moduleDescriptor(module);
          expect(check(result) || check.errors).toBe(true);
          const { resources } = result.component;
          expect(new Set(resources.map(({ name }) => name)).size).toBe(list.length + 2);
          expect(resources.slice(2).map(({ access }) => access.imageReference)).toEqual(list.toSorted());
          expect(list.every(parseImage)).toBe(true);
        }),
        { seed: 1, numRuns: 300 },
      );
    });

    test('for any cluster name', () => {
      const label = fc.stringMatching(/^[a0n]([-a0n]{0,3}[a0n])?$/);
      const name = fc.array(label, { minLength: 1, maxLength: 40, size: 'max' }).map((labels) => labels.join('.'));
      fc.assert(
        fc.property(fc.uniqueArray(name), (names) => {
          for (const cluster of names) {
            const modules = [{ name: 'x', component: 'example.com/x', version: '1.0.0' }];
            const list = clusterDescriptor({
              name: clusterComponentName(cluster),
              version: '0.0.0',
              modules,
              images: [],
            });
            expect(check(list) || check.errors).toBe(true);
          }
          expect(new Set(names.map(clusterComponentName)).size).toBe(names.length);
        }),
        { seed: 1 },
      );
    });
  });
});
