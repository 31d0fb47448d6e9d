import type { Ecosystem } from "../ecosystem.ts";
import { tests } from "./test-rules.ts";

export const go: Ecosystem = { name: "go", tests };
