import { PYTEST } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(PYTEST);
