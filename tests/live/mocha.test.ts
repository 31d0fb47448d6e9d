import { withRunners } from "../support/live.ts";
import { MOCHA } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(MOCHA, withRunners);
