export { bootstrap } from './fleet/bootstrap.js';
export { forgetCluster } from './fleet/forget.js';
export { render, type RenderOptions, type RenderResult } from './fleet/render.js';
export { RenderedFleet } from './output/rendered-fleet.js';
export {
  explain,
  type Explanation,
  type Plan,
  plan,
  planMarkdown,
  planText,
  type PreviewOptions,
} from './plan/index.js';
export { type Problem, ProblemError } from './problem/problem.js';
export { KymaBase, type KymaBaseProps } from './render/kyma-base.js';
export { KymaModule, type KymaModuleProps } from './render/kyma-module.js';
