// The agent's image. The Dockerfile says the same, and a test keeps the two in step.

export const DEFAULT_BASE = 'gcr.io/distroless/nodejs22-debian13:nonroot';
export const BUNDLE_PATH = '/agent.mjs';
/** A number, so that the kubelet can tell that it is not root. */
export const IMAGE_USER = '65532:65532';
/** Distroless images keep `node` in the first, and the official ones in the second. */
export const IMAGE_PATH = '/nodejs/bin:/usr/local/bin:/usr/bin:/bin';
/** V8 would size its heap for the node's memory, and its optimiser costs 10 MB in a process that mostly waits. */
export const NODE_FLAGS = ['--optimize-for-size', '--max-semi-space-size=1', '--no-opt'];
export const ENTRYPOINT = ['node', ...NODE_FLAGS, BUNDLE_PATH, 'agent'];
