export { FrontEndFolder } from './front-end-folder.js';
export { Publisher } from './publisher.js';
export { QueryWatch, readQueryDocument } from './query-document.js';
export { SharedTables } from './shared-tables.js';
