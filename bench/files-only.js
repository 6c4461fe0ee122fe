// The floor: reads each spec and writes three files for it, in the renderer's layout.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const [source, out] = process.argv.slice(2);
for (const file of readdirSync(`${source}/clusters`)) {
  const text = readFileSync(`${source}/clusters/${file}`, 'utf8').repeat(5);
  mkdirSync(`${out}/${file}`, { recursive: true });
  for (const part of ['state', 'sync', 'ocm']) {
    mkdirSync(`${out}/${file}/${part}`);
    writeFileSync(`${out}/${file}/${part}/file.yaml`, text);
  }
}
