import { createHash } from "node:crypto";
import { LOGO_PATH } from "./logo.ts";
import { REPORT_ELEMENT, type Report } from "./page-data.ts";

export interface PageAssets {
  script: string;
  style: string;
}

/** How a report begins, so that an earlier one can be told from any other file. */
export const REPORT_START = "<!doctype html>\n<!-- A Dojo report -->\n";

const ICON = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#c8372d" fill-rule="evenodd" d="${LOGO_PATH}"/></svg>`,
)}`;

/** The review page. Given a report, it holds its own data and may make no request. */
export function renderPage({ script, style }: PageAssets, report?: Report): string {
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    `connect-src ${report ? "'none'" : "'self'"}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    // The browser itself then refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
  ].join("; ");
  const data = report
    ? `<script type="application/json" id="${REPORT_ELEMENT}">${JSON.stringify(report).replaceAll("<", "\\u003c")}</script>\n`
    : "";
  return `${report ? REPORT_START : "<!doctype html>\n"}<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dojo</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. On a terminal, dojo show and dojo why tell the same.</noscript>
${data}<script>${script}</script>
</body>
</html>
`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
