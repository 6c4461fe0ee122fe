// Module hooks that let a benchmark import the test support, which is TypeScript and has no build.
import { existsSync, readFileSync } from 'node:fs';
import { transform } from 'esbuild';

export function resolve(specifier, context, next) {
  const source = specifier.replace(/\.js$/, '.ts');
  return next(specifier.startsWith('.') && existsSync(new URL(source, context.parentURL)) ? source : specifier);
}

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const { code } = await transform(readFileSync(new URL(url), 'utf8'), { loader: 'ts', target: 'node20' });
  return { format: 'module', source: code, shortCircuit: true };
}
