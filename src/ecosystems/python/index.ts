import type { Ecosystem } from "../ecosystem.ts";
import { tests } from "./test-rules.ts";

export const python: Ecosystem = { name: "python", tests };
