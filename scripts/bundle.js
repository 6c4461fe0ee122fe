// Bundles the compiled command into dist/bin, and the agent into dist/agent.mjs, the only file that its image adds to Node.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const inDist = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

const forNode = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  minify: true,
  // CommonJS dependencies call `require`.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
};

// Each command stays a file of its own, and what its action imports is loaded only then.
rmSync(inDist('bin'), { recursive: true, force: true });
await build({
  ...forNode,
  absWorkingDir: inDist('cli'),
  entryPoints: ['main.js', 'commands/*.js'],
  outdir: inDist('bin'),
  splitting: true,
  // yaml's build for Node asks the environment, at every token, whether to print it. The portable one does not.
  alias: { yaml: fileURLToPath(new URL('browser/index.js', import.meta.resolve('yaml/package.json'))) },
  external: ['@kubernetes/client-node', 'pino', 'prom-client'],
});

await build({
  ...forNode,
  entryPoints: [inDist('cli/main.js')],
  outfile: inDist('agent.mjs'),
  plugins: [
    {
      name: 'agent-only',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^\.\/program\.js$/ }, () => ({ path: inDist('cli/agent-program.js') })),
    },
  ],
});
