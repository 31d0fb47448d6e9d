import { render } from "preact";
import { report } from "./data/api.ts";
import { LiveApp, ReportApp } from "./layout/app.tsx";
import { restoreTheme } from "./layout/theme.ts";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/components.css";
import "./styles/lists.css";
import "./styles/code.css";
import "./styles/evidence.css";

restoreTheme();
render(report ? <ReportApp report={report} /> : <LiveApp />, document.body.appendChild(document.createElement("div")));
