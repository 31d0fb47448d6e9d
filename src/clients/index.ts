import type { Client } from "../core/clients.ts";
import { claude } from "./claude.ts";
import type { ClientKind } from "./client.ts";
import { codex } from "./codex.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { hermes } from "./hermes.ts";
import { opencode } from "./opencode.ts";

export const CLIENT_KINDS: Record<Client, ClientKind> = { claude, codex, gemini, cursor, hermes, opencode };
