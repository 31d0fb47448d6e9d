import { withRunners } from "../support/live.ts";
import { TAPE } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(TAPE, withRunners);
