import { type Plan } from 'planisphere/cascades';
export declare const small: Plan, large: Plan;
