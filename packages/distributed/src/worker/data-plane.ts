export { LostInputs } from '../exchange/fetch-parts.js';
export { FrontEndData } from './front-end.js';
export { TaskHost } from './task-host.js';
