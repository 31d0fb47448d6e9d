// What a trial loads only if it has services.
export { foldersOf } from "./built-in/find.ts";
export { planServices } from "./plan.ts";
export { TrialServices } from "./trial-services.ts";
