import { flux } from './flux.js';
import { describeScenario } from './scenario.js';

describeScenario(flux, 'hub');
