import { cleanUp } from './cleanup.js';

afterAll(cleanUp);
