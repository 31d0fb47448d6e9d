import { withRunners } from "../support/live.ts";
import { VITEST } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(VITEST, withRunners);
