/** Pieces of SQL that the repositories in this folder share. */

export const BY_STAGE = 'FORCE INDEX (trade_requests_by_stage)';
export const KIND = `JSON_UNQUOTE(JSON_EXTRACT(intent, '$.kind'))`;
