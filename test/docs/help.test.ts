import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from '../support/fleet.js';
import { run } from '../support/process.js';

const reference = await run(process.execPath, ['scripts/cli-reference.js', '--print'], { cwd: PROJECT });
const helps = [...reference.matchAll(/^## (.*)\n\n```text\n([^]*?)\n```/gm)].map(([, name, help]) => [name, help]);
const flagsIn = (text: string) => text.match(/(?<= )--?[a-z][-a-z]*/g) ?? [];

test.each(helps)('the help of %s has examples, which use only its own options', (name, help) => {
  const [usage, examples] = help.split('\nExamples:\n');
  expect(examples).toBeDefined();
  for (const example of examples.split('\n\n')[0].split('\n')) {
    expect(`${example} `).toContain(`kyma-gitops ${name} `);
    expect(flagsIn(usage)).toEqual(expect.arrayContaining(flagsIn(example.split(' | ')[0])));
  }
});

test('docs/reference/cli.md is current (if not, run `npm run docs`)', () => {
  expect(readFileSync(join(PROJECT, 'docs/reference/cli.md'), 'utf8')).toBe(reference);
});
