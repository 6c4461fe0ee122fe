export { explain, type Explanation } from './explain.js';
export { explanationMarkdown, explanationText } from './explanation-text.js';
export { failureMarkdown, planMarkdown } from './plan-markdown.js';
export { planText } from './plan-text.js';
export { needsAttention, plan } from './plan.js';
export type { PreviewOptions } from './preview.js';
export type { Plan } from './report.js';
