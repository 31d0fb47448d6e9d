import { context, type Span, SpanStatusCode, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import type { SolveResult, Step } from "../core/solve.ts";

/** Sends a solve as one trace, to the endpoint in the usual OTEL_ variables. Timings and counts go, and no prompt, code or output. */
export async function exportTrace(
  result: SolveResult,
  steps: readonly Step[],
  model: string | undefined,
): Promise<void> {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": process.env.OTEL_SERVICE_NAME ?? "dojo" }),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter(), { maxQueueSize: steps.length + 512 })],
  });
  const tracer = provider.getTracer("dojo");
  const attributes = { "dojo.solve": result.id, "dojo.solved": result.solved, "dojo.stop": result.stop ?? "" };
  const root: Span = tracer.startSpan("dojo solve", { startTime: new Date(result.startedAt), attributes });
  for (const step of steps.filter(({ type }) => type !== "prompt" && type !== "checkpoint")) {
    const endedAt = Date.parse(step.at);
    const name =
      step.type === "tool"
        ? `execute_tool ${step.call.name.slice(0, 64)}`
        : step.type === "model"
          ? `chat ${model}`
          : step.type;
    const span = tracer.startSpan(
      name,
      { startTime: new Date(endedAt - ("latencyMs" in step ? step.latencyMs : 0)) },
      trace.setSpan(context.active(), root),
    );
    span.setAttribute("dojo.actor", step.actor);
    if ("inputTokens" in step)
      span.setAttributes({
        "gen_ai.usage.input_tokens": step.inputTokens,
        "gen_ai.usage.output_tokens": step.outputTokens,
      });
    if (step.type === "verdict")
      span.setAttributes({ "dojo.verdict": step.verdict ?? "none", "dojo.trial": step.trial ?? "" });
    if (step.type === "error" || (step.type === "tool" && step.failed)) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(endedAt));
  }
  root.end();
  await provider.shutdown();
}
