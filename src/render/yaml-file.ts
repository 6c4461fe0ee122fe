import type { Chart } from 'cdk8s';
import { HEADER } from '../record/names.js';
import { writeYamlStream } from '../yaml/write.js';
import { synthesize } from './constructs.js';

export function yamlFile(documents: readonly unknown[]): string {
  return HEADER + writeYamlStream(documents);
}

export function chartFile(build: (chart: Chart) => unknown): string {
  return yamlFile(synthesize(build));
}
