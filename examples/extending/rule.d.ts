export declare const plan: import('planisphere/cascades').Plan;
