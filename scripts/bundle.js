// Bundles the compiled agent into dist/agent.mjs, the only file that its image adds to Node.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const inDist = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

await build({
  entryPoints: [inDist('cli/main.js')],
  outfile: inDist('agent.mjs'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  minify: true,
  // Its CommonJS dependencies call `require`.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  plugins: [
    {
      name: 'agent-only',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^\.\/program\.js$/ }, () => ({ path: inDist('cli/agent-program.js') })),
    },
  ],
});
