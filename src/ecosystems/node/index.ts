import type { Ecosystem } from "../ecosystem.ts";
import { tests } from "./test-rules.ts";

export const node: Ecosystem = { name: "node", tests };
