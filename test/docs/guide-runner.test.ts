import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../support/cleanup.js';
import { runGuide } from '../support/guide.js';

function follow(blocks, options = {}) {
  const cwd = tempDir();
  const page = join(cwd, 'page.md');
  writeFileSync(page, blocks.map(([info, body]) => `\`\`\`${info}\n${body}\n\`\`\`\n`).join('\nSome prose.\n\n'));
  return runGuide(page, { cwd, ...options });
}

test('a page runs in one shell, with its files, folder and variables', async () => {
  const results = await follow(
    [
      ['sh', 'mkdir fleet; cd fleet; NAME=example.com; kyma-gitops --version'],
      ['yaml file=a/b.yaml', 'a: 1'],
      ['yaml file=a/b.yaml append', 'b: 2'],
      ['sh skip', 'false'],
      ['sh fails', 'false'],
      ['sh', 'cat a/b.yaml; echo "$NAME   and more"'],
      ['text output', 'example.com and …'],
    ],
    { replace: { 'example.com': 'localhost' } },
  );
  expect(results.at(-1).stdout).toBe('a: 1\nb: 2\nlocalhost   and more\n');
});

test.each([
  [[['sh', 'false | cat\ntrue']], /page.md:1: exit code 1/],
  [[['sh fails', 'true']], /exit code 0/],
  [[['sh skip', 'true']], /no shell block/],
  [
    [
      ['sh', 'echo one'],
      ['text output', 'two'],
    ],
    /"two" is not in the output/,
  ],
])('a wrong page fails: %j', (blocks, message) => expect(follow(blocks)).rejects.toThrow(message));
