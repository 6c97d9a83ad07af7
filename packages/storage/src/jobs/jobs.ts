export { checkStoredRows } from '../constraints/check-rows.js';
export { searchKeys } from '../constraints/key-search.js';
export { findKeyInChunk, loadChunk } from '../csv/load-chunk.js';
export { rewriteCells } from '../tables/compaction.js';
export { loadFromJob } from '../tables/load-job.js';
export { placeGroup } from '../tables/place-rows.js';
export { surveyChunk } from '../text/survey-chunk.js';
export { analyzeColumn } from '../statistics/analyze-column.js';
export { moveRows, replaceColumns } from '../tables/update.js';
