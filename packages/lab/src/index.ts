export { planPage, type PlanPageOptions } from './viewer/plan-page.js';
