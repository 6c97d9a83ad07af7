export { loadColumns } from '../cell-files/read-cell-file.js';
