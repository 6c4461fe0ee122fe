import { argo } from './argo.js';
import { describeScenario } from './scenario.js';

describeScenario(argo, 'hub');
