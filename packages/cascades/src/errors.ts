export { PlanisphereError, suggest } from '@planisphere/sql-parser';
export type { ErrorCode } from '@planisphere/sql-parser';
