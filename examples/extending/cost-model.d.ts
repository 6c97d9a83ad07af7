export declare const usual: import('planisphere/cascades').Plan;
export declare const frugal: import('planisphere/cascades').Plan;
