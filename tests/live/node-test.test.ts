import { NODE_TEST } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(NODE_TEST);
