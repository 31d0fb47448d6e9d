import { withRunners } from "../support/live.ts";
import { JEST } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(JEST, withRunners);
