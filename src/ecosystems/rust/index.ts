import type { Ecosystem } from "../ecosystem.ts";
import { tests } from "./test-rules.ts";

export const rust: Ecosystem = { name: "rust", tests };
