import type { Ecosystem } from "./ecosystem.ts";
import { go } from "./go/index.ts";
import { node } from "./node/index.ts";
import { python } from "./python/index.ts";
import { rust } from "./rust/index.ts";

export const ECOSYSTEMS: readonly Ecosystem[] = [node, rust, go, python];
