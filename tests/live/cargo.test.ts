import { CARGO, CARGO_INLINE } from "../support/projects.ts";
import { describeRunner } from "../support/runner-suite.ts";

describeRunner(CARGO);
describeRunner(CARGO_INLINE);
