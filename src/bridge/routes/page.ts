import type { FastifyInstance } from "fastify";
import { pageAssets } from "../../app/page-assets.ts";
import { renderPage } from "../../report/html.ts";

export function pageRoutes(app: FastifyInstance): void {
  const page = renderPage(pageAssets());
  // The page carries the rest of its policy. This part counts only in a header.
  app.get("/", { schema: { hide: true } }, (_, reply) =>
    reply.type("text/html; charset=utf-8").header("content-security-policy", "frame-ancestors 'none'").send(page),
  );
}
