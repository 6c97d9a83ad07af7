import type { Client, QueryArrayResult } from 'pg';
import { type Plan } from 'planisphere/cascades';
export declare function planOn(client: Client, sql: string): Promise<Plan>;
export declare function runOn(client: Client, plan: Plan): Promise<QueryArrayResult>;
