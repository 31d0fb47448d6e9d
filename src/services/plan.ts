import { randomBytes } from "node:crypto";
import { isBuiltIn } from "../config/services.ts";
import type { Service, ServiceSetting } from "../core/chaos.ts";
import type { Endpoint } from "./addresses.ts";
import { findServer } from "./built-in/find.ts";
import type { Server } from "./built-in/server.ts";
import { quietPort } from "./network.ts";

/** One service of a trial. Its port is the same in every run, since `setup` may have written it down. */
export interface PlannedService {
  service: Service;
  port: number;
  builtIn?: { server: Server; endpoint: Endpoint };
}

export async function planServices(settings: readonly ServiceSetting[]): Promise<PlannedService[]> {
  const planned: PlannedService[] = [];
  // Other users of the machine can reach loopback.
  const password = randomBytes(12).toString("hex");
  for (const setting of settings) {
    const { name, start } = setting;
    const port = await quietPort(planned.map((each) => each.port));
    if (start !== undefined) planned.push({ service: { ...setting, start }, port });
    else if (isBuiltIn(name)) {
      const server = await findServer(name);
      planned.push({
        service: { ...setting, start: server.start, ready_line: server.readyLine },
        port,
        builtIn: { server, endpoint: { kind: server.kind, port, password } },
      });
    }
  }
  return planned;
}
