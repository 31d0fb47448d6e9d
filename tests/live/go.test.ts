import { withGoCache } from "../support/live.ts";
import { GO } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(GO, withGoCache);
